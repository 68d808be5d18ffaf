#!/usr/bin/env bats
# What a run about a few releases asks a real API server for, and how fresh its answer is.

load ../support/helpers
load ../support/cluster

setup() {
    require_cluster
    cd "$BATS_TEST_TMPDIR" || return
    NS=test-$BATS_TEST_NUMBER
}

teardown() {
    stop_faulty_proxy
}

# add PARENT RELEASE...: clean releases, each as NAMESPACE/NAME, whose namespaces get this test's prefix. "" is no parent.
add() {
    jq --arg prefix "$NS-" --arg parent "$1" '.items[0] as $model | ($parent | split("/")) as [$namespace, $name] |
        .items = [$ARGS.positional[] | split("/") | . as [$own, $own_name] | $model | del(.status.inventory) | .metadata = {
            namespace: ($prefix + $own), name: $own_name,
            labels: (if $name then {"helm.toolkit.fluxcd.io/name": $name, "helm.toolkit.fluxcd.io/namespace": ($prefix + $namespace)} else {} end)}]' \
        "$RECORDINGS/v1.6.3/clean-install/helmreleases.json" --args "${@:2}" >added.json
    jq '.items |= (map({apiVersion: "v1", kind: "Namespace", metadata: {name: .metadata.namespace}}) | unique)' added.json | kubectl apply -f - >/dev/null
    kubectl create -f added.json -o json | jq --slurpfile added added.json '.status = $added[0].items[0].status' |
        kubectl replace --subresource status -f - >/dev/null
}

set_status() {
    kubectl patch hr "${1#*/}" -n "$NS-${1%/*}" --subresource status --type merge -p "{\"status\": $2}" >/dev/null
}

tear_down() {
    set_status "$1" "$(jq '.items[0].status | del(.inventory)' "$RECORDINGS/v1.6.3/teardown-once/helmreleases.json")"
}

names() {
    field "[.releases[] | select(${1-true}).name] | join(\" \")"
}

@test "a family across namespaces is judged as if all had been read, and no other namespace is" {
    add '' a/top elsewhere/stranger
    add a/top b/parent
    add b/parent c/child
    add c/child b/back d/deep
    add '' e/listed
    set_status d/deep "{\"inventory\": {\"entries\": [{\"v\": \"v2\", \"id\": \"$NS-e_listed_helm.toolkit.fluxcd.io_HelmRelease\"}]}}"
    tear_down a/top
    tear_down e/listed
    count_kubectl_runs
    guard 1 check parent -n "$NS-b" -o json
    same "$(names)" 'back parent child deep listed'
    has "$(blind_spots)" ancestor-teardown
    same "$(grep -v labelSelector "$KUBECTL_RUNS" | grep -o '[^/]*/helmreleases' | sort | xargs)" "$(echo "$NS"-{a,b,c,d,e}/helmreleases)"
    local narrow=$output
    kubectl get helmreleases -A -o json >all.json
    guard 1 check parent -n "$NS-b" -o json -f all.json
    same "$(verdicts)" "$(output=$narrow verdicts)"
}

@test "the runs of kubectl don't grow with a family's size" {
    add '' a/parent b/parent
    add a/parent a/child-{1..19}
    add b/parent far-{1..19}/child
    count_kubectl_runs
    guard 0 check parent -n "$NS-a" -o json
    same "$(field .summary.releases) $(wc -l <"$KUBECTL_RUNS")" '20 6'
    rm "$KUBECTL_RUNS"
    guard 0 check parent -n "$NS-b" -o json
    same "$(field .summary.releases) $(wc -l <"$KUBECTL_RUNS")" '20 8'
}

@test "a teardown written just before is found, however stale the server's cache may be" {
    start_faulty_proxy
    echo stale >fault
    add '' a/parent
    add a/parent b/far
    add b/far a/near
    set_status a/parent '{"lastHandledReconcileAt": "after its children"}'
    guard 0 check parent -n "$NS-a" "$SERVER"
    tear_down b/far
    guard 1 check parent -n "$NS-a" "$SERVER" -o json
    same "$(names '.verdict == "teardown"')" far
    # While its parent still installs, a child is newer than every write of the parent.
    set_status a/parent '{"observedGeneration": -1}'
    add a/parent c/late
    tear_down c/late
    guard 1 check parent -n "$NS-a" "$SERVER" -o json
    same "$(names '.verdict == "teardown"')" 'far late'
}

@test "a release that only the monitor or an Event tells of doesn't pass for one at rest" {
    start_faulty_proxy
    echo stale >fault
    add '' a/parent
    add a/parent b/child
    set_status a/parent "{\"inventory\": {\"entries\": [{\"v\": \"v2\", \"id\": \"$NS-b_child_helm.toolkit.fluxcd.io_HelmRelease\"}]}}"
    kubectl get hr child -n "$NS-b" -o json | jq -c '.metadata | {kind: "RemguardRelease", namespace, name, instances: [{uid}]}' >lines
    kubectl create configmap remguard-memory-00 -n "$NS-a" --from-literal formatVersion=1 --from-file lines
    kubectl label configmap remguard-memory-00 -n "$NS-a" app.kubernetes.io/component=remguard-memory
    set_status b/child '{"observedGeneration": -1}'
    add b/child c/late
    tear_down c/late
    guard 1 check parent -n "$NS-a" --monitor-namespace "$NS-a" "$SERVER" -o json
    same "$(names '.verdict == "teardown"')" late

    add a/gone d/left
    tear_down d/left
    jq --arg namespace "$NS-a" 'first(.items[] | select(.involvedObject.kind == "HelmRelease")) | .metadata = {$namespace, name: "gone"} |
        .involvedObject += {$namespace, name: "gone"}' "$RECORDINGS/v1.6.3/clean-install/events.json" | kubectl create -f -
    guard 1 check gone -n "$NS-a" --deleted "$SERVER" -o json
    same "$(names '.verdict == "teardown"')" left
}

@test "where the cache doesn't answer, all namespaces are read" {
    start_faulty_proxy
    echo 'unavailable resourceVersionMatch' >fault
    add '' a/parent
    add a/parent b/child
    tear_down b/child
    guard 1 check parent -n "$NS-a" "$SERVER" -o json
    same "$(names)$stderr" 'parent child'
}

@test "--strict reads all Events where those of other releases could show what has expired" {
    lab play "$RECORDINGS/v1.6.3/clean-install/watch.jsonl" --namespace "$NS"
    count_kubectl_runs
    guard 0 check app -n "$NS" --strict
    lacks "$(cat "$KUBECTL_RUNS")" v1/events
    kubectl delete events --all -n "$NS"
    guard 2 check app -n "$NS" --strict
    has "$(cat "$KUBECTL_RUNS")" v1/events
}

@test "explain and lint fetch only the Secrets that they need" {
    require helm
    lab load "$RECORDINGS/v1.6.3/child-teardown" --namespace "$NS"
    jq --arg namespace "$NS" '.items[].metadata |= {name, $namespace, labels}' "$RECORDINGS/v1.6.3/child-teardown/storage.json" | kubectl create -f -
    fetched() {
        grep -o '/api/v1/[^ ]*secrets[^ ]*' "$KUBECTL_RUNS" | xargs -n 1 kubectl get --raw | jq -r '.items[].metadata.labels.name' | sort | xargs
        rm "$KUBECTL_RUNS"
    }
    count_kubectl_runs
    guard 0 explain metrics-agent -n "$NS"
    has "$output" 'Job/metrics-agent-post-delete deletes volumes'
    same "$(fetched)" metrics-agent
    guard 1 lint metrics -n "$NS"
    same "$(fetched)" 'metrics metrics-agent'

    # Only its parent's chart tells of this child.
    helm install tenant "$ROOT/tests/charts/tenant" -n "$NS-a" --create-namespace --set 'releases={monitoring}'
    helm install monitoring "$ROOT/tests/charts/monitoring" -n "$NS-a"
    add '' a/tenant
    set_status a/tenant '{"history": null, "storageNamespace": null}'
    guard 1 lint tenant -n "$NS-a"
    has "$output" teardown-destroys-data
    has " $(fetched) " ' monitoring ' ' tenant '
}
