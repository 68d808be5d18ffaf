#!/usr/bin/env bats
# The shell functions, in each shell.

load ../support/helpers

SHELLS=(dash bash 'busybox sh' zsh)

setup() {
    require dash busybox zsh
    use_recording child-teardown
}

# in_each_shell SCRIPT EXPECTED_OUTPUT [PART_OF_STDERR...]
in_each_shell() {
    local shell
    for shell in "${SHELLS[@]}"; do
        # shellcheck disable=SC2086
        run --separate-stderr $shell -c "set -eu; . '$ROOT/shell/remediation-guard.sh'
            ask() { if \"\$@\"; then echo yes; else echo no; fi; }
            $1" </dev/null
        same "$shell $status: $(xargs <<<"$output")" "$shell 0: $2" || fail "$stderr" || return
        has "$stderr" "${@:3}" || return
    done
}

@test "a status list is judged by whole lines" {
    in_each_shell 'ask helmrelease_has_remediation_cycle "deployed
failed"
        ask helmrelease_has_remediation_cycle uninstalling
        ask helmrelease_has_remediation_cycle "not-failed"
        ask helmrelease_has_remediation_cycle ""
        ask helmrelease_has_remediation_cycle
        ask helmrelease_has_remediation_cycle failed RetryOnFailure
        ask helmrelease_has_teardown failed
        ask helmrelease_has_teardown uninstalled' 'yes yes no no no no no yes'
}

@test "random status lists follow the rule, with no program on PATH" {
    local words=(deployed superseded failed uninstalled uninstalling pending-install Failed 'failed ' ' uninstalled'
        'failed uninstalled' '' '*' unfailed) script='PATH=/nowhere' expected=() trial length list
    RANDOM=4
    for ((trial = 0; trial < 150; trial++)); do
        list=
        for ((length = RANDOM % 5; length > 0; length--)); do
            list+=${list:+$'\n'}${words[RANDOM % ${#words[@]}]}
        done
        script+="
            ask helmrelease_has_remediation_cycle '$list'
            ask helmrelease_has_remediation_cycle '$list' RetryOnFailure
            ask helmrelease_has_teardown '$list'"
        local pattern
        for pattern in 'failed|uninstalled|uninstalling' 'uninstalled|uninstalling' 'uninstalled|uninstalling'; do
            if grep -Eqx "$pattern" <<<"$list"; then expected+=(yes); else expected+=(no); fi
        done
    done
    has "${expected[*]}" 'yes no no' 'yes yes yes' 'no no no'
    in_each_shell "$script" "${expected[*]}"
}

@test "a no from a list comes with one line of advice, unless REMGUARD_QUIET=1" {
    in_each_shell 'ask helmrelease_has_teardown deployed; ask helmrelease_has_teardown uninstalled
        REMGUARD_QUIET=1; ask helmrelease_has_teardown deployed' 'no yes no'
    same "$stderr" "remguard: a status list can't show a finished teardown; use: helmrelease_has_teardown NAMESPACE/NAME"
}

@test "a name gives the plugin's verdict, children included" {
    in_each_shell 'ask helmrelease_has_remediation_cycle child-teardown/cluster -f .
        ask helmrelease_has_remediation_cycle child-teardown/cluster RetryOnFailure -f . --no-children
        ask helmrelease_has_teardown metrics -n child-teardown -f .' \
        'yes no yes' 'metrics-agent (child of metrics): torn down once'
}

@test "a document gives the plugin's verdict, in JSON or YAML" {
    require yq
    yq -P -o yaml "$RECORDINGS/v1.6.3/rollback-once/helmreleases.json" >rollback.yaml
    jq '.items[1] | .spec.values.text = "$(touch hit) `touch hit` \\ \nfailed\n"' helmreleases.json >teardown.json
    in_each_shell 'ask helmrelease_has_teardown "$(cat teardown.json)"
        ask helmrelease_has_remediation_cycle "$(cat rollback.yaml)"
        ask helmrelease_has_teardown "$(cat rollback.yaml)"' 'yes yes no' 'torn down once' 'rolled back once'
    [ ! -e hit ]
}

@test "when it can't look it says yes, and why" {
    in_each_shell 'ask helmrelease_has_teardown apps/app' yes 'was refused' 'could not check (exit status 2)'
    in_each_shell 'ask helmrelease_has_teardown "{\"kind\": "' yes 'cut short'
    in_each_shell 'PATH=/nowhere; ask helmrelease_has_teardown apps/app' yes 'kubectl-remguard is not on PATH'
}

@test "it leaks no variable and changes no option" {
    local shell
    for shell in "${SHELLS[@]}"; do
        # shellcheck disable=SC2086
        run -0 $shell -c 'state() { set +o; set | grep -E "^[A-Za-z_]+=" | cut -d = -f 1; }
            state >before; state >before
            eval "$(kubectl-remguard shim)"
            helmrelease_has_teardown deployed 2>/dev/null
            helmrelease_has_remediation_cycle child-teardown/cluster -f . 2>/dev/null
            state >after; diff before after'
        same "$output" ''
    done
}

@test "the plugin prints this very file" {
    kubectl-remguard shim | cmp - "$ROOT/shell/remediation-guard.sh"
}
