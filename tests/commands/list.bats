#!/usr/bin/env bats

load ../support/helpers

setup() {
    use_recording child-teardown
}

without_age() {
    sed -E 's/ +(AGE|[0-9]+[smhd])$//' <<<"$output"
}

@test "the table" {
    guard 0 list -f helmreleases.json metrics
    same "$(without_age)" <<'END'
NAMESPACE        NAME            VERDICT    STATE   TEARDOWNS   ROLLBACKS   FAILURES   BLIND-SPOTS
child-teardown   metrics         clean      ready   0           0           0          no-events
child-teardown   metrics-agent   teardown   ready   1           0           1          no-events
END
}

@test "--tree, in one namespace and with no headers" {
    guard 0 list -f . -n child-teardown --tree --no-headers
    same "$(without_age)" <<'END'
cluster             clean      ready   0   0   0   <none>
├─cluster-cni       teardown   ready   1   0   1   <none>
├─cluster-dns       clean      ready   0   0   0   <none>
└─metrics           clean      ready   0   0   0   <none>
  └─metrics-agent   teardown   ready   1   0   1   <none>
cluster-other       teardown   ready   1   0   1   <none>
cluster-unrelated   clean      ready   0   0   0   <none>
END
}

@test "-o wide adds the certainty, the parent and the cause" {
    guard 0 list -f . cluster-cni -o wide
    has "$output" 'CERTAINTY   PARENT                   CAUSE' \
        'confirmed   child-teardown/cluster   install timed out after 9s waiting for Deployment/cluster-cni'
}

@test "colour is for a terminal, unless NO_COLOR or --color says otherwise" {
    local red=$'\e[1;31mteardown'
    has "$(on_a_terminal 'kubectl-remguard list -f .')" "$red"
    lacks "$(NO_COLOR=1 on_a_terminal 'kubectl-remguard list -f .')" $'\e'
    lacks "$(on_a_terminal 'kubectl-remguard list -f . --color never')" $'\e'
    lacks "$(kubectl-remguard list -f .)" $'\e'
    has "$(NO_COLOR=1 kubectl-remguard list -f . --color always)" "$red"
}

@test "a chain thousands deep keeps its lines short" {
    "$ROOT/tests/lab/fleet.py" 3000 . --family chain --no-yaml --no-events
    kubectl-remguard list -f helmreleases.json tenant-0/app0 --tree --no-headers >tree
    same "$(wc -l <tree)" 3000
    [ "$(wc -L <tree)" -lt 140 ]
}
