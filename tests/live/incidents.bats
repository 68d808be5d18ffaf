#!/usr/bin/env bats
# Releases in trouble. tests/recordings/incidents has each with the commands that kept its data on real controllers.

load ../support/helpers
load ../support/cluster

fill_cluster() {
    lab restore "$RECORDINGS"/incidents/*.json
    kubectl create namespace flux-system
    flux install --export --components=helm-controller | yq 'select(.kind == "Deployment")' | kubectl create -f -
    # shellcheck disable=SC2046 # a flag and a name for each
    apply_policies $(jq -r 'select(.protected) | "-n", (input_filename | sub(".*/"; "") | sub(".json"; "-shop"))' "$RECORDINGS"/incidents/*.json)
}

setup() {
    require_cluster
    require jq yq
    cd "$BATS_TEST_TMPDIR" || return
}

# Each incident had the cluster to itself, and the attempts of the others would rule out a restart.
only_attempts_of() {
    kubectl get secrets -A -o json | jq --arg own "^(by-)?$1-flux\$" '.items[] |
        (if .metadata.namespace | test($own) then "helm" else "hidden" end) as $owner |
        select(.metadata.labels.owner != $owner) | .metadata.labels.owner = $owner' | kubectl replace -f - >/dev/null
}

# run_version VERSION: of helm-controller. The cases that name none ran on one before 1.7.
run_version() {
    version=$1
    kubectl set image -n flux-system deployment/helm-controller "manager=helm-controller:${1:-v1.5.5}" >/dev/null
}

without_times() {
    sed -E 's/At=[0-9TZ:-]+/At=NOW/g'
}

@test "for each state the first lines say what is next, with the commands that were seen to work" {
    local case question words count=0 version=
    for case in "$RECORDINGS"/incidents/*.json; do
        mapfile -t question < <(jq -r '.question[]' "$case")
        mapfile -t words < <(jq -r '.state[]' "$case")
        [ "$(jq -r '.version // ""' "$case")" = "$version" ] || run_version "$(jq -r '.version // ""' "$case")"
        only_attempts_of "$(basename "$case" .json)"
        guard "$([ "${question[0]}" = impact ] && echo 1 || echo 0)" "${question[@]}"
        has "$output" "${words[@]}"
        same "$(printed_commands | without_times)" "$(jq -r '.commands[]' "$case" | without_times)"
        count=$((count + 1))
    done
    only_attempts_of '.*'
    run_version ''
    [ "$count" -ge 25 ]
}

@test "the deadline is that of the running attempt, and no teardown is foretold for the last one" {
    local began=$((EPOCHSECONDS - 250))
    kubectl get hr store -n attempt-flux -o json | jq --arg began "$(date -u -d "@$began" +%FT%TZ)" '.status.conditions |=
        map(.lastTransitionTime = $began | .message |= sub("30s"; "5m0s"))' | kubectl replace --subresource=status -f -
    guard 0 explain attempt-flux/store
    local deadline
    deadline=$(date -u -d "@$((began + 300))" +%T)
    [[ ${lines[0]} == "attempt-flux/store: installing for 4m"*"; at $deadline UTC"*" (in "*"s) it times out and is uninstalled, which deletes 3 volumes" ]]
    same "${lines[1]}" '  to stop that, run now:'
    guard 0 list -n attempt-flux
    has "$output" NEXT "teardown@${deadline}Z"
    guard 0 check -n attempt-flux
    has "$output" 'next (attempt-flux/store): installing for'
    guard 0 check -n attempt-flux -o json
    same "$(field '.releases[] | "\(.next) \(.teardownDue)"')" "teardown $(date -u -d "@$((began + 300))" +%FT%TZ)"
    kubectl patch hr store -n attempt-flux --subresource=status --type=merge -p '{"status": {"installFailures": 3}}'
    guard 0 explain attempt-flux/store
    has "${lines[0]}" 'it times out and is left in place, stalled'
    same "$(printed_commands)" ''
    guard 0 list -n attempt-flux
    lacks "$output" NEXT
}

@test "a release in a remote cluster gets a restart only if that harms no other" {
    kubectl patch hr store -n child-flux --type=merge -p '{"spec": {"kubeConfig": {"secretRef": {"name": "far"}}}}'
    only_attempts_of child
    guard 0 explain child-flux/store
    has "$(printed_commands)" 'kubectl delete pods'
    only_attempts_of '.*'
    guard 0 explain child-flux/store
    kubectl patch hr store -n child-flux --type=merge -p '{"spec": {"kubeConfig": null}}'
    lacks "$(printed_commands)" 'kubectl delete'
    has "$output" 'could cost another release its data'
    kubectl patch hr store -n stopped-flux --type=merge -p '{"spec": {"kubeConfig": {"secretRef": {"name": "far"}}}}'
    guard 0 explain stopped-flux/store
    kubectl patch hr store -n stopped-flux --type=merge -p '{"spec": {"kubeConfig": null}}'
    has "$output" 'no command is known' 'in its remote cluster'
}

@test "check tells of a teardown that was stopped, and lint of the refusal" {
    guard 1 check -n stopped-flux
    has "$output" 'a teardown was stopped halfway' 'stuck in uninstalling'
    guard 1 check -n stopped-flux -o json
    same "$(field '.releases[] | "\(.verdict) \(.next)"')" 'teardown stuck-uninstalling'
    guard 1 lint -n stopped-flux --fail-on error
    has "$output" 'refuses to delete' 'HelmRelease/stopped-flux/store is then stuck in uninstalling'
    guard 1 lint -n child-flux --fail-on error
    lacks "$output" 'refuses'
    has "$output" 'see kubectl remguard protect --help'
}

@test "with no right to get, explain goes by the chart, and advises what any controller takes" {
    allow stall-late-flux list helmreleases,events,secrets
    guard 0 explain stall-late-flux/store --context limited
    has "${lines[0]}" 'stalled' "Don't delete it"
    has "$(printed_commands)" '{"spec":{"install":{"remediation":{"retries":0}}}}' 'reconcile=disabled --context limited'
}

@test "between two attempts nothing passes, and the next attempt is waited for" {
    kubectl get secrets -n loop-flux -o json | jq 'del(.items[].metadata | .uid, .resourceVersion)' >stored.json
    kubectl delete -f stored.json
    kubectl-remguard impact hr/store -n loop-flux >impact.txt 2>&1 3>&- &
    local impact=$! status=0 began=$SECONDS
    guard 0 explain store -n loop-flux
    [ $((SECONDS - began)) -lt 14 ]
    has "$output" 'to stop that, run now' 'between two attempts'
    guard 2 lint store -n loop-flux --fail-on error
    has "$stderr" 'loop-flux/store was not checked: it is between two attempts'
    wait "$impact" || status=$?
    same "$status" 2
    has "$(cat impact.txt)" 'between two attempts'
    count_kubectl_runs
    (eventually grep -qs secrets "$KUBECTL_RUNS" && sleep 1 && kubectl create -f stored.json) >/dev/null 3>&- &
    guard 1 lint store -n loop-flux --fail-on error
    has "$output" teardown-destroys-data
}
