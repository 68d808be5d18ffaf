#!/usr/bin/env bats
# check: its findings, its selection and its exit status.

load ../support/helpers

@test "names the children that were torn down, each with its cause" {
    use_recording child-teardown
    guard 1 check cluster -f helmreleases.json -f events.json
    same "$stderr" ''
    same "$output" <<'END'
child-teardown/cluster-cni (child of cluster): torn down once at 11:28:42 UTC, ready now
  cause: install timed out after 9s waiting for Deployment/cluster-cni
child-teardown/metrics-agent (child of metrics): torn down once at 11:28:49 UTC, ready now
  cause: install timed out after 9s waiting for Deployment/metrics-agent
2 of 5 releases in helmreleases.json and events.json were remediated. More: kubectl remguard explain child-teardown/cluster-cni -f helmreleases.json -f events.json
END
}

@test "a harmless retry passes, unless --fail-on retry" {
    use_recording retry-install
    guard 0 check -f .
    same "$output" '0 of 1 release in this folder was remediated. 1 only failed an attempt.'
    guard 1 check -f . --fail-on retry
    has "$output" 'retry-install/app: failed twice, last at'
}

@test "a rollback fails, unless --fail-on teardown" {
    use_recording rollback-once
    guard 1 check -f .
    has "$output" 'rolled back once' 'cause: upgrade timed out'
    guard 0 check -f . --fail-on teardown
    has "$output" '1 of 1 release in this folder was remediated.'
}

@test "the cause is the failure that set the finding off" {
    use_recording teardown-and-rollback
    guard 1 check -f .
    has "$output" 'torn down once' 'rolled back once' 'cause: install timed out'
    use_recording v1.3.0/teardown-once
    guard 1 check -f .
    has "$output" 'cause: install timed out after 9s (context deadline exceeded)'
}

@test "a pass states its blind spot, and --strict refuses it" {
    use_recording teardown-once--then-upgraded
    guard 0 check -f helmreleases.json
    has "$output" 'blind spot (teardown-once/app): no Events were given'
    guard 2 check -f helmreleases.json --strict
}

@test "the JSON has the fields of the contract" {
    use_recording child-teardown
    guard 1 check -f helmreleases.json -f events.json -o json
    same "$(field '[.schemaVersion, .summary] | tojson')" \
        '[1,{"releases":7,"teardown":3,"rollback":0,"retry":0,"clean":4,"unknown":0}]'
    same "$(field '.releases[1] | del(.uid, .evidence, .uninstalls[].uid) | tojson')" \
        '{"namespace":"child-teardown","name":"cluster-cni","parent":"child-teardown/cluster","verdict":"teardown","certainty":"confirmed","state":"ready","teardowns":1,"rollbacks":0,"failures":1,"cause":"install timed out after 9s waiting for Deployment/cluster-cni","lastRemediation":"done","next":null,"teardownDue":null,"ignored":false,"uninstalls":[{"time":"2026-12-25T11:28:42Z","reason":"remediation","reinstalled":true,"text":"its own action failed","outcome":"done","ancestor":null}],"deletedDescendants":[],"blindSpots":[]}'
    same "$(field '.releases[1].evidence[1] | "\(.source) \(.time) \(.text[:26])"')" \
        'event 2026-12-25T11:28:42Z Helm uninstall remediation'
}

@test "each way to name a release, with flags anywhere" {
    use_recording child-teardown
    local name
    for name in metrics child-teardown/metrics hr/metrics HelmRelease/metrics \
        helmreleases.helm.toolkit.fluxcd.io/metrics hr/child-teardown/metrics; do
        guard 0 -f helmreleases.json list "$name" -oname
        same "$output" $'child-teardown/metrics\nchild-teardown/metrics-agent'
    done
    guard 0 check --filename=helmreleases.json -n=child-teardown --no-children -- cluster
}

@test "label selectors" {
    use_recording child-teardown
    local selector names
    while IFS='|' read -r selector names; do
        guard 0 list -f helmreleases.json --no-children -o json -l "$selector"
        same "$(field '[.releases[].name] | join(" ")')" "$names"
    done <<'END'
helm.toolkit.fluxcd.io/name=metrics|metrics-agent
helm.toolkit.fluxcd.io/name, helm.toolkit.fluxcd.io/name!=cluster|metrics-agent
!helm.toolkit.fluxcd.io/name|cluster cluster-other cluster-unrelated
helm.toolkit.fluxcd.io/name in (a, metrics)|metrics-agent
helm.toolkit.fluxcd.io/name notin (cluster,metrics)|cluster cluster-other cluster-unrelated
END
    refused 'is not a label selector' list -f helmreleases.json -l 'a in (b'
}

@test "a selection that matches nothing is exit 2, but a finding beside it is exit 1" {
    use_recording child-teardown
    refused 'no HelmRelease typo in this folder' check -f . typo
    refused 'no HelmRelease in namespace other of this folder' check -f . -n other
    refused 'no HelmRelease with those labels' check -f . -l a=b
    guard 2 check -f . cluster-dns typo
    guard 1 check -f . cluster-cni typo
    has "$stderr" 'no HelmRelease typo'
}

@test "children are found across namespaces, and by the inventory where labels are missing" {
    use_recording child-teardown
    edit helmreleases.json '(.items[] | select(.metadata.name == "metrics-agent")).metadata.namespace = "far"
        | del((.items[] | select(.metadata.name == "cluster-cni")).metadata.labels)'
    guard 1 check -f helmreleases.json -n child-teardown cluster
    has "$output" 'far/metrics-agent (child of child-teardown/metrics)' 'cluster-cni (child of cluster)'
}

@test "a child in the inventory that was not given is a blind spot" {
    use_recording child-teardown
    edit helmreleases.json '.items |= map(select(.metadata.name == "metrics"))'
    guard 2 check -f helmreleases.json -f events.json --strict
    has "$output" 'it installed child-teardown/metrics-agent, which could not be seen'
    guard 0 check -f helmreleases.json -f events.json --strict --no-children
}

@test "a cycle of labels ends" {
    use_recording child-teardown
    edit helmreleases.json '(.items[] | select(.metadata.name == "cluster")).metadata.labels
        = {"helm.toolkit.fluxcd.io/name": "metrics-agent", "helm.toolkit.fluxcd.io/namespace": "child-teardown"}'
    guard 0 list -f helmreleases.json metrics --tree --no-headers
    same "$(wc -l <<<"$output")" 5
    guard 0 explain -f helmreleases.json cluster-dns
}

@test "--ignore accepts an offender, and still shows it" {
    use_recording child-teardown
    guard 1 check -f . cluster --ignore 'child-teardown/cluster-*'
    guard 0 check -f . cluster --ignore 'child-teardown/cluster-*' --ignore '*/metrics-agent'
    has "$output" 'ignored: child-teardown/cluster-cni (child of cluster): torn down' '2 ignored.'
    guard 0 list -f . cluster-cni --ignore cluster-cni
    has "$output" 'teardown,ignored'
}

@test "--since counts what is dated after it, and what may be" {
    use_recording teardown-once
    guard 1 check -f helmreleases.json -f events.json --since 2026-12-25T11:26:24Z
    guard 0 check -f . --since 2026-12-25T12:26:41+01:00
    # The counter has no date, but it can't be later than the install that followed.
    guard 1 check -f helmreleases.json --since 2026-12-25T11:26:40Z
    guard 0 check -f helmreleases.json --since 2026-12-25T11:26:41Z
    edit helmreleases.json 'del(.items[0].status.conditions[].lastTransitionTime)'
    guard 1 check -f helmreleases.json --since 1s
    refused '--since takes a duration' check -f . --since yesterday
}

@test "--since inside a repeating Event counts only its last time" {
    use_recording teardown-many
    guard 1 check -f helmreleases.json -f events.json --since 2026-12-25T11:31:40Z -o json
    same "$(field '.releases[0].teardowns')" 1
}

@test "standard input is read when nothing points at a cluster" {
    use_recording teardown-once
    INPUT=helmreleases.json guard 1 check
    has "$output" 'in standard input'
    run -1 sh -c 'cat helmreleases.json events.json | kubectl-remguard check -f - app'
    run -2 sh -c ': | kubectl-remguard check'
    has "$output" 'standard input is empty'
}

@test "a silent pipe gets a hint" {
    use_recording teardown-once
    mkfifo pipe
    { eventually grep -q waiting errors && cat helmreleases.json; } >pipe 2>/dev/null 3>&- &
    run -1 sh -c 'kubectl-remguard check <pipe 2>errors'
    has "$(cat errors)" 'waiting for standard input'
}

@test "standard input is left alone in a while-read loop, with a note" {
    use_recording child-teardown
    run -0 --separate-stderr sh -c 'printf "cluster-dns\ncluster-other\n" |
        while read -r name; do kubectl-remguard list -f helmreleases.json -o name "$name"; done'
    same "$output" $'child-teardown/cluster-dns\nchild-teardown/cluster-other'
    same "$stderr" 'remguard: note: the pipe on standard input was not read; -f - would read it'
}

@test "misuse is exit 2" {
    refused 'unknown command "chekc"' chekc
    refused 'unknown flag --frob' check --frob
    refused 'check has no flag --tree' check --tree
    refused '--fail-on takes teardown|rollback|retry' check --fail-on clean
    refused '--namespace needs a value' check -n
    refused '--namespace has an empty value' check -n ''
    refused 'check has no format "sarif"' check -o sarif
    refused 'is not NAME' check a/b/c
    refused 'is not NAME' check ''
    refused 'only once' check -f - --logs -
    refused 'Commands:'
}

@test "a report that can't be written is exit 2" {
    use_recording clean-install
    run -2 sh -c 'kubectl-remguard check -f helmreleases.json >/dev/full'
    same "$output" 'remguard: cannot write to standard output: No space left on device'
    run -2 sh -c 'kubectl-remguard check -f . >&-'
    guard 2 check -f . --report json=/dev/full
    has "$stderr" 'cannot write /dev/full'
    run -2 python3 -c 'import os, subprocess, sys
reader, writer = os.pipe()
os.close(reader)
sys.exit(subprocess.run(["kubectl-remguard", "check", "-f", "."], stdout=writer).returncode)'
    has "$output" 'Broken pipe'
}

@test "--deleted finds a deleted child by its parent's inventory" {
    use_recording child-teardown
    edit helmreleases.json '.items |= map(select(.metadata.name == "cluster"))'
    guard 0 check -f helmreleases.json -f events.json cluster
    has "$output" 'add --deleted'
    guard 1 check -f helmreleases.json -f events.json cluster --deleted
    has "$output" 'cluster-cni (child of cluster): torn down once'
}
