#!/usr/bin/env bats
# Exec credential plugins, with the real kubectl and a real API server.

load ../support/helpers
load ../support/cluster

fill_cluster() {
    lab load "$RECORDINGS/v1.6.3/teardown-once"
}

setup() {
    require_cluster
    cd "$BATS_TEST_TMPDIR" || return
    TOKEN=$(kubectl config view --raw --minify -o 'jsonpath={.users[0].user.token}')
    export TOKEN TMPDIR=$PWD/tmp
    mkdir tmp
}

teardown() {
    [ ! -s helpers ] || xargs kill <helpers
}

# use_plugin INTERACTIVE_MODE SCRIPT: the script leaves the token in $token.
use_plugin() {
    cat >plugin <<END
#!/bin/sh
echo "\$1" >>"$PWD/runs"
$2
printf '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "%s"}}' "\$token"
END
    chmod +x plugin
    kubectl config view --raw --minify --flatten -o json | jq --arg plugin "$PWD/plugin" --arg mode "$1" \
        '.users[0].user = {exec: {apiVersion: "client.authentication.k8s.io/v1", command: $plugin,
            args: ["an argument"], interactiveMode: $mode}}' >kubeconfig
}

@test "a plugin that prompts is asked once, for a check and for a whole watch" {
    use_plugin Always 'printf "Token: " >&2; read -r token'
    local command
    for command in 'check -A' 'watch -A -- env'; do
        rm -f runs
        run -1 on_a_terminal "kubectl-remguard --kubeconfig kubeconfig $command" <<<"$TOKEN"
        has "$output" 'torn down once'
        same "$(cat runs)" 'an argument'
    done
    has "$output" "TMPDIR=$TMPDIR"
    lacks "$output" REMGUARD_CREDENTIAL
    same "$(ls tmp)" ''
}

@test "a login that fails is exit 2" {
    use_plugin IfAvailable 'echo "wrong password" >&2; exit 1'
    KUBECONFIG=kubeconfig refused 'cannot log in to context lab: wrong password' check -A
}

@test "a helper that the plugin leaves behind stalls nothing" {
    local mode
    for mode in IfAvailable Never; do
        use_plugin $mode "token=\$TOKEN; sleep 600 >/dev/null & echo \$! >>'$PWD/helpers'"
        KUBECONFIG=kubeconfig guard 1 check -A --request-timeout 20s
    done
}

@test "a credential that expires in a watch is fetched anew" {
    kubectl create serviceaccount short
    kubectl create clusterrolebinding short --clusterrole cluster-admin --serviceaccount default:short
    kubectl create token short >credential
    use_plugin IfAvailable "token=\$(cat '$PWD/credential')"
    run -1 kubectl-remguard watch -A --kubeconfig kubeconfig -o json -- sh -c 'kubectl delete serviceaccount short >&2
        while kubectl --token "$(cat credential)" get --raw /api >/dev/null 2>&1; do sleep 1; done; echo "$TOKEN" >credential' </dev/null
    has "$output" '"problem":null'
    [ "$(wc -l <runs)" -gt 1 ]
}
