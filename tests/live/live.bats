#!/usr/bin/env bats
# check, list, explain and lint against a real API server.

load ../support/helpers
load ../support/cluster

fill_cluster() {
    local name
    for name in child-teardown teardown-once--then-upgraded retry-install parent-teardown; do
        lab load "$RECORDINGS/v1.6.3/$name"
    done
    kubectl create namespace far
    jq '.items[0] | .metadata = {name: "far-child", namespace: "far", labels: {
        "helm.toolkit.fluxcd.io/name": "app", "helm.toolkit.fluxcd.io/namespace": "retry-install"}}' \
        "$RECORDINGS/v1.6.3/clean-install/helmreleases.json" >"$BATS_FILE_TMPDIR/far.json"
    kubectl create -f "$BATS_FILE_TMPDIR/far.json"
    kubectl patch hr far-child -n far --subresource status --type merge -p "$(jq '{status}' "$BATS_FILE_TMPDIR/far.json")"
}

setup() {
    require_cluster
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    [ -z "${PROXY-}" ] || kill "$PROXY"
}

@test "check names the children that were torn down, and no stranger" {
    guard 1 check cluster -n child-teardown
    same "$stderr" ''
    same "$output" <<'END'
child-teardown/cluster-cni (child of cluster): torn down once at 11:28:42 UTC, ready now
  cause: install timed out after 9s waiting for Deployment/cluster-cni
child-teardown/metrics-agent (child of metrics): torn down once at 11:28:49 UTC, ready now
  cause: install timed out after 9s waiting for Deployment/metrics-agent
2 of 5 releases in context lab were remediated. More: kubectl remguard explain child-teardown/cluster-cni
END
}

@test "it runs as a plugin of kubectl" {
    run -0 kubectl remguard list -n retry-install -o name </dev/null
    same "$output" $'far/far-child\nretry-install/app'
    run -1 kubectl remguard check teardown-once/app </dev/null
}

@test "what kubectl prints gives the same verdicts as the cluster" {
    guard 0 list -A -o json
    local live format
    live=$(verdicts)
    for format in json yaml; do
        kubectl get helmreleases,events -A -o $format --show-managed-fields >saved
        INPUT=saved guard 0 list -o json
        same "$(verdicts)" "$live"
    done
    kubectl get helmreleases -A -o yaml >saved
    kubectl get events.events.k8s.io -A -o json >events
    guard 0 list -f saved -f events -o json
    same "$(verdicts)" "$live"
    kubectl describe helmreleases -A >saved
    refused 'this is the output of kubectl describe' check -f saved
    kubectl get helmreleases -A >saved
    refused 'this is a table' check -f saved
}

@test "the default namespace is kubectl's, and connection flags reach it" {
    cp "$KUBECONFIG" config
    kubectl --kubeconfig config config set-context tenant --cluster lab --user admin --namespace teardown-once
    refused 'no HelmRelease in namespace default of context lab' check
    KUBECONFIG=$ROOT/tests/fixtures/no-cluster.kubeconfig guard 1 check --kubeconfig config --context tenant
    has "$output" '1 of 1 release in context tenant' 'explain teardown-once/app --kubeconfig config --context tenant'
    refused 'User "someone" cannot list' check -A --as someone
    refused Unauthorized check -A --token hunter2
    lacks "$stderr" hunter2
}

@test "with no context, as in a pod, the namespace is still kubectl's" {
    local server token
    server=$(kubectl config view -o 'jsonpath={.clusters[0].cluster.server}')
    token=$(kubectl config view --raw --minify -o 'jsonpath={.users[0].user.token}')
    local flags=(--server "$server" --token "$token" --insecure-skip-tls-verify)
    KUBECONFIG=/dev/null refused "no HelmRelease in kubectl's default namespace" check app "${flags[@]}"
    KUBECONFIG=/dev/null guard 1 check app -n teardown-once "${flags[@]}"
    lacks "$output" "$token"
}

@test "pages are followed, and only they add to the runs of kubectl" {
    guard 0 list -A -o json
    local whole=$output
    count_kubectl_runs
    guard 1 check cluster -n child-teardown
    same "$(wc -l <"$KUBECTL_RUNS")" 6
    lacks "$(cat "$KUBECTL_RUNS")" secrets
    guard 0 list -A -o json --chunk-size 5
    same "$output" "$whole"
    [ "$(grep -c 'helmreleases?limit=5&continue=' "$KUBECTL_RUNS")" -ge 2 ]
}

@test "a user who is limited to one namespace gets a verdict and a blind spot" {
    allow child-teardown list helmreleases,events
    guard 1 check cluster -n child-teardown --context limited -o json
    same "$(field '.summary.teardown') $(blind_spots)" '2 namespaces-forbidden'
    guard 0 check cluster-dns -n child-teardown --context limited --strict --no-children
    guard 2 check cluster-dns -n child-teardown --context limited --strict
    refused 'name a namespace with -n' check -A --context limited
    refused 'cannot list HelmReleases in namespace far of context limited' check -n far --context limited
}

@test "forbidden Events are a blind spot" {
    allow teardown-once list helmreleases
    guard 0 check -n teardown-once --context limited --no-children
    has "$output" 'blind spot (teardown-once/app): Events may not be listed'
}

@test "a server behind a gateway's path prefix" {
    kubectl proxy --port 0 --api-prefix /k8s/clusters/a/ >proxy.log 3>&- &
    PROXY=$!
    eventually grep -q 127.0.0.1 proxy.log
    local kubectl server
    server=http://$(grep -o '127.0.0.1:[0-9]*' proxy.log)/k8s/clusters/a
    # They differ in whether --raw keeps the prefix.
    for kubectl in $(type -ap kubectl); do
        KUBECTL_PATH=$kubectl KUBECONFIG=/dev/null guard 1 check -n teardown-once --server "$server"
    done
}

@test "--record replays to the same report, and holds only what the verdict needs" {
    kubectl annotate hr metrics -n child-teardown kubectl.kubernetes.io/last-applied-configuration='{"secret":"hunter2"}'
    guard 1 check metrics -n child-teardown -o json --record record.jsonl
    local live=$output
    guard 1 check -f record.jsonl -o json
    same "$output" "$live"
    same "$stderr" ''
    same "$(head -n 1 record.jsonl | jq -c '[.kind, .formatVersion]')" '["RemguardRecord",1]'
    lacks "$(cat record.jsonl)" '"values"' hunter2 last-applied 'Last Helm logs' cluster-other managedFields
}

@test "a record keeps what spares a child, and masks the values in a message" {
    kubectl annotate hr child -n parent-teardown helm.sh/resource-policy=keep
    kubectl get events -n parent-teardown --field-selector reason=InstallFailed -o json |
        jq '.items[].message = "Helm install failed: spec.pin: Invalid value: \"hunter2\": too short"' | kubectl replace -f -
    guard 1 check -n parent-teardown --record record.jsonl
    has "$(cat record.jsonl)" 'spec.pin: Invalid value: ***: too short'
    lacks "$(cat record.jsonl)" hunter2
    guard 0 explain child -f record.jsonl
    lacks "$output" 'deleted by'
}

@test "the manual's trap keeps the suite's status, and its hint works after the clean-up" {
    local own expected
    while read -r own expected; do
        {
            echo 'set -eu; clean_up() { :; }'
            sed -n '/^# A script/,/^trap /p' "$ROOT/docs/suites.md" | sed s/tenant-test/teardown-once/
            echo "exit $own"
        } >suite
        run "-$expected" sh suite </dev/null
    done <<<$'7 7\n0 1'
    KUBECONFIG=/dev/null run -0 sh -c "${output##*More: }"
    has "$output" 'torn down once'
}

# manual_block FIRST_LINE: a block of code from that line on, for this test's release.
manual_block() {
    sed -n "/^$1/,/^\`\`\`/p" "$ROOT/docs/suites.md" | sed '$d; s/tenant-test/teardown-once/g; s/kubernetes-test/app/'
}

@test "the manual's lines for the shim and for bats find the teardown" {
    manual_block '+eval' | cut -c 2- >suite
    run -1 sh suite </dev/null
    has "$output" 'torn down once'
    sed -i s/teardown-once/retry-install/ suite
    run -0 sh suite </dev/null
    { echo 'clean_up() { touch "$BATS_TEST_DIRNAME/cleaned"; }' && manual_block '# bats'; } >suite.bats
    run -1 env -i PATH="$PATH" KUBECONFIG="$KUBECONFIG" KUBECACHEDIR="$KUBECACHEDIR" "$BATS_ROOT/bin/bats" suite.bats </dev/null
    has "$output" 'not ok 1 nothing was torn down' 'torn down once'
    [ -e cleaned ]
    guard 1 check -f remguard.jsonl
}

@test "a record keeps the blind spots and the log" {
    allow teardown-once list helmreleases
    jq -c --arg day "$(date -u -d tomorrow +%F)" '.ts |= $day + .[10:]' \
        "$RECORDINGS/v1.6.3/teardown-once--then-upgraded/controller.log" >log
    INPUT=log guard 1 check -n teardown-once --context limited --logs - -o json --record record.jsonl
    same "$(blind_spots)" 'events-forbidden namespaces-forbidden'
    local live=$output
    guard 1 check -f record.jsonl -o json
    same "$output" "$live"
}

@test "a record that a full disk cut short is exit 2, and can still be read" {
    run -2 bash -c 'ulimit -f 4; kubectl-remguard list -A --record record.jsonl </dev/null | cat; exit "${PIPESTATUS[0]}"'
    has "$output" 'cannot write record.jsonl: File too large'
    refused 'cannot write /dev/full' check -A --record /dev/full
}

@test "lint reads the chart that Helm installed, and explain tells what it lost" {
    require helm
    helm install tenant "$ROOT/tests/charts/tenant" -n tenant-a --create-namespace --set 'releases={monitoring,info}'
    helm install monitoring "$ROOT/tests/charts/monitoring" -n tenant-a
    helm install info "$ROOT/tests/charts/ingress" -n tenant-a
    helm upgrade info "$ROOT/tests/charts/info" -n tenant-a
    guard 1 lint -n tenant-a -o json
    same "$(field '.findings[] | "\(.name) \(.severity) \(.rule) \(.file)"')" <<'END'
info note install-uninstalls null
monitoring error teardown-destroys-data null
monitoring warning install-uninstalls null
monitoring warning child-outlasts-parent null
END
    same "$(field '.notChecked[].name')" monitoring-system
    allow tenant-a list helmreleases
    guard 1 lint info -n tenant-a --context limited
    has "$output" 'not checked (tenant-a/info): its chart is in Helm'"'"'s Secrets, and listing those is forbidden'
    kubectl delete namespace tenant-a --wait=false

    jq '.items[].metadata |= {name, namespace, labels}' "$RECORDINGS/v1.6.3/child-teardown/storage.json" | kubectl create -f -
    guard 0 explain metrics-agent -n child-teardown
    has "$output" 'post-delete hook Job/metrics-agent-post-delete deletes volumes'
}

@test "lint reads the controller's feature gates from its Deployment" {
    kubectl create namespace gates
    kubectl apply -n gates -f - <<<'{"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": "app"},
        "spec": {"interval": "1h", "chartRef": {"kind": "OCIRepository", "name": "app"}, "install": {"remediation": {"retries": 1}}}}'
    guard 1 lint -n gates
    flux install --export --components helm-controller --namespace gates |
        yq 'select(.kind == "Deployment") | .spec.template.spec.containers[0].args += ["--feature-gates=DefaultToRetryOnFailure=true"]' |
        kubectl apply -f -
    guard 0 lint -n gates
    kubectl delete deployment,helmrelease --all -n gates
}

@test "an older API version is found, and no CRD at all is exit 2" {
    local crd=crd/helmreleases.helm.toolkit.fluxcd.io
    kubectl get $crd -o json | jq '.spec.versions |= (map(select(.name == "v2") | (.served = false),
        (.name = "v2beta2" | .served = true | .storage = false)))' | kubectl replace -f -
    eventually kubectl get --raw /apis/helm.toolkit.fluxcd.io/v2beta2/helmreleases >/dev/null
    eventually sh -c '! kubectl get --raw /apis/helm.toolkit.fluxcd.io/v2/helmreleases >/dev/null'
    guard 1 check cluster -n child-teardown
    kubectl delete $crd
    refused 'context lab has no HelmRelease CRD' check -A
}
