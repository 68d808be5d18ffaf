#!/usr/bin/env bats
# lint --fetch, from a chart repository and an OCI registry on loopback.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl helm yq git python3 docker-registry htpasswd
    export HELM_CONFIG_HOME=$BATS_TEST_TMPDIR/helm DOCKER_CONFIG=$BATS_TEST_TMPDIR/docker
    SERVED=$BATS_TEST_TMPDIR/served REQUESTS=$BATS_TEST_TMPDIR/requests
    new_repository
    one_cluster
    local version
    for version in 1.0.0 1.2.0 2.0.0; do
        claim "data-$version" | chart ../store
        helm package ../store --version $version --destination "$SERVED" >/dev/null
    done
    helm repo index "$SERVED"
    "$ROOT/tests/support/chart_server.py" "$SERVED" >"$REQUESTS" 2>/dev/null 3>&- &
    SERVERS=($!)
    eventually test -s "$REQUESTS"
    ADDRESS=http://127.0.0.1:$(head -n 1 "$REQUESTS")
}

teardown() {
    [ -z "${SERVERS-}" ] || kill "${SERVERS[@]}" 2>/dev/null || true
}

start_registry() {
    htpasswd -Bbc ../logins user hunter2 2>/dev/null
    put ../registry.yaml "{version: 0.1, storage: {inmemory: {}}, http: {addr: '127.0.0.1:0'}, auth: {htpasswd: {realm: test, path: $PWD/../logins}}}"
    docker-registry serve ../registry.yaml >../registry.log 2>&1 3>&- &
    SERVERS+=($!)
    eventually grep -q 'listening on' ../registry.log
    REGISTRY=$(grep -o -m 1 'listening on [0-9.:]*' ../registry.log | cut -d' ' -f3)
    helm registry login "$REGISTRY" --plain-http --username user --password-stdin <<<hunter2
    local archive
    for archive in "$SERVED"/*.tgz; do
        helm push "$archive" "oci://$REGISTRY/charts" --plain-http
    done
}

# from_repository FIELDS [VERSION [CHART]]
from_repository() {
    object source.toolkit.fluxcd.io/v1 HelmRepository apps/charts "spec: {$1}" | put apps/source.yaml
    helm_release apps/db "chart: {spec: {chart: '${3-store}', version: '${2-}', sourceRef: {kind: HelmRepository, name: charts}}}, $RETRIES" |
        put apps/db.yaml
}

requests() {
    tail -n +2 "$REQUESTS"
}

@test "a chart is fetched only with --fetch, by its range, and then needs no network" {
    from_repository "url: '$ADDRESS'" '>=1.0.0 <2.0.0'
    guard 2 lint -f . --fail-on error --strict
    has "$output" 'its chart is remote; add --fetch'
    same "$(requests)" ''
    guard 1 lint -f . --fetch
    has "$output" PersistentVolumeClaim/data-1.2.0
    [ -d "$XDG_CACHE_HOME/kubectl-remguard/charts" ]
    : >"$REQUESTS"
    guard 1 lint -f . --fetch
    has "$output" PersistentVolumeClaim/data-1.2.0
    guard 1 lint -f .
    has "$output" PersistentVolumeClaim/data-1.2.0
    [ ! -s "$REQUESTS" ]
}

@test "a private repository takes the user's own helm login" {
    mkdir "$SERVED/private" && cp "$SERVED"/*.* "$SERVED/private"
    from_repository "url: '$ADDRESS/private/'" 1.0.0
    guard 1 lint -f . --fetch
    has "$output" 'its chart could not be fetched' 401
    helm repo add mine "$ADDRESS/private" --username user --password-stdin <<<hunter2
    guard 1 lint -f . --fetch
    has "$output" PersistentVolumeClaim/data-1.0.0
}

@test "OCI charts come by a HelmRepository, and by an OCIRepository's tag, range or digest" {
    start_registry
    from_repository "type: oci, insecure: true, url: 'oci://$REGISTRY/charts'" 1.x
    guard 1 lint -f . --fetch
    has "$output" PersistentVolumeClaim/data-1.2.0
    helm_release apps/db "chartRef: {kind: OCIRepository, name: store}, $RETRIES" | put apps/db.yaml
    local digest reference version
    digest=$(helm push "$SERVED/store-1.2.0.tgz" "oci://$REGISTRY/charts" --plain-http 2>&1 | grep -o 'sha256:.*')
    while IFS='|' read -r reference version; do
        object source.toolkit.fluxcd.io/v1 OCIRepository apps/store "spec: {insecure: true, url: 'oci://$REGISTRY/charts/store', ref: {$reference}}" |
            put apps/source.yaml
        guard 1 lint -f . --fetch
        has "$output" "PersistentVolumeClaim/data-$version"
    done <<END
tag: 1.0.0|1.0.0
semver: '>1.2'|2.0.0
digest: '$digest'|1.2.0
END
    helm registry logout "$REGISTRY"
    XDG_CACHE_HOME=$PWD/../other-cache guard 1 lint -f . --fetch
    has "$output" 'its chart could not be fetched'
}

@test "a semverFilter passes over the versions that Flux would" {
    claim data-rc | chart ../store
    helm package ../store --version 1.1.0-rc.1 --destination "$SERVED" >/dev/null
    start_registry
    helm_release apps/db "chartRef: {kind: OCIRepository, name: store}, $RETRIES" | put apps/db.yaml
    local filter expected
    while IFS='|' read -r filter expected; do
        object source.toolkit.fluxcd.io/v1 OCIRepository apps/store "spec: {insecure: true, url: 'oci://$REGISTRY/charts/store',
            ref: {semver: '>=0.0.0-0', semverFilter: '$filter'}}" | put apps/source.yaml
        guard 1 lint -f . --fetch
        has "$output" "$expected"
    done <<'END'
.*|PersistentVolumeClaim/data-2.0.0
^1\.\d+\.0$|PersistentVolumeClaim/data-1.2.0
^1\.0|PersistentVolumeClaim/data-1.0.0
-rc|PersistentVolumeClaim/data-rc
^3|its chart could not be fetched
(?i)RC|its semverFilter can't be read
END
}

@test "a dependency is fetched at the version in Chart.lock" {
    put charts/app/Chart.yaml "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: store, version: 1.x, repository: '$ADDRESS'}]}"
    helm_release apps/app "$(chart_at ./charts/app), $RETRIES" | put apps/app.yaml
    guard 1 lint -f . --fetch
    has "$output" PersistentVolumeClaim/data-1.2.0
    put charts/app/Chart.lock "dependencies: [{name: store, version: 1.0.0, repository: '$ADDRESS'}]"
    guard 1 lint -f . --fetch
    has "$output" PersistentVolumeClaim/data-1.0.0
}

@test "a chart of --charts counts only at the version that is asked for" {
    chart ../charts/old/store </dev/null
    from_repository "url: '$ADDRESS'" '>=1.0.0 <2'
    guard 0 lint -f . --charts ../charts --strict
    from_repository "url: '$ADDRESS'" 2.0.0
    guard 1 lint -f . --charts ../charts
    has "$output" 'what that deletes was not checked' \
        'not checked (apps/db): it asks for version 2.0.0 of its chart, and ../charts/old/store is 1.0.0'
    guard 2 lint -f . --charts ../charts --fail-on error --strict
    guard 0 lint -f . --chart db=../charts/old/store --strict
    claim old | chart ../charts/old/store
    guard 1 lint -f . --charts ../charts --fail-on error
    chart ../charts/new/store </dev/null && yq -i '.version = "2.0.0"' ../charts/new/store/Chart.yaml
    guard 0 lint -f . --charts ../charts --strict
    guard 1 lint -f . --charts ../charts/old --fetch
    has "$output" PersistentVolumeClaim/data-2.0.0
}

@test "--charts can't tell which chart a digest, a filter or another tag stands for" {
    chart ../charts/store </dev/null
    helm_release apps/db "chartRef: {kind: OCIRepository, name: store}, $RETRIES" | put apps/db.yaml
    local expected reference
    while read -r expected reference; do
        object source.toolkit.fluxcd.io/v1 OCIRepository apps/store "spec: {url: 'oci://example.invalid/store', ref: $reference}" |
            put apps/source.yaml
        guard "$expected" lint -f . --charts ../charts --fail-on error --strict
    done <<'END'
0 {tag: 1.0.0}
0 {tag: latest}
2 {tag: '9'}
2 {tag: 1.0.0, digest: 'sha256:0'}
2 {semver: '*', semverFilter: rc}
END
}

@test "a chart's name can't pass for a flag or a local path" {
    local name
    for name in --post-renderer=./run ../store "$PWD/../store"; do
        from_repository "url: '$ADDRESS'" '' "$name"
        guard 1 lint -f . --fetch
        has "$output" "its chart's name is not valid"
    done
    same "$(requests)" ''
}

@test "a remote base is fetched with --fetch" {
    helm_release apps/far "$RETRIES" >"$SERVED/far.yaml"
    put apps/kustomization.yaml "resources: ['$ADDRESS/far.yaml']"
    guard 2 lint -f . --strict
    same "$(requests)" ''
    guard 1 lint -f . --fetch
    has "$output" 'warning: apps/far'
}

@test "a terminal is shown the progress" {
    from_repository "url: '$ADDRESS'" 1.0.0
    put ../bin/helm $'#!/bin/sh\nsleep 0.7\nexec '"$(command -v helm)"' "$@"' && chmod +x ../bin/helm
    PATH=$PWD/../bin:$PATH run -1 on_a_terminal 'kubectl-remguard lint -f . --fetch'
    has "$output" 'fetching charts: 0 of 1'
}

@test "the remote dependencies of each local dependency are fetched" {
    local version needs=
    for version in 1.0.0 2.0.0; do
        put "charts/part${version%%.*}/Chart.yaml" "{apiVersion: v2, name: part${version%%.*}, version: 1.0.0,
            dependencies: [{name: store, version: $version, repository: '$ADDRESS'}]}"
        needs+="{name: part${version%%.*}, version: 1.0.0, repository: 'file://../part${version%%.*}'},"
    done
    put charts/app/Chart.yaml "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [$needs]}"
    helm_release apps/app "$(chart_at ./charts/app), $RETRIES" | put apps/app.yaml
    guard 1 lint -f . --fetch --verbose
    has "$output" PersistentVolumeClaim/data-1.0.0 PersistentVolumeClaim/data-2.0.0
}

@test "a change to the values of a remote chart's child is checked" {
    { echo '{{ if not .Values.bare }}' && claim files && echo '{{ end }}'; } | chart ../inner
    helm_release apps/inner 'valuesFrom: [{kind: ConfigMap, name: inner}]' | chart ../outer
    helm package ../inner ../outer --destination "$SERVED" >/dev/null
    helm repo index "$SERVED"
    from_repository "url: '$ADDRESS'" 1.0.0 outer
    object v1 ConfigMap apps/inner 'data: {values.yaml: "bare: false"}' | put apps/values.yaml
    commit
    sed -i s/false/true/ apps/values.yaml
    guard 1 lint -f . --base HEAD --fetch
    has "$output" PersistentVolumeClaim/files
}

@test "a chart that is damaged in the cache is fetched again" {
    from_repository "url: '$ADDRESS'" 1.0.0
    guard 1 lint -f . --fetch
    local first=$output
    truncate -s 0 "$XDG_CACHE_HOME"/kubectl-remguard/charts/*/store/templates/all.yaml
    guard 1 lint -f . --fetch
    same "$output" "$first"
    has "$output" data-1.0.0
}

@test "a chart template of the kind OCIRepository" {
    start_registry
    helm_release apps/db "chart: {kind: OCIRepository, spec: {url: 'oci://$REGISTRY/charts/store', insecure: true, ref: {tag: 1.0.0}}}" | put apps/db.yaml
    commit
    yq -i '.spec.chart.spec.ref.tag = "2.0.0"' apps/db.yaml
    merging 2
    merging 1 --fetch
    same "$(field '.deletions[].name')" data-1.0.0
    helm package ../store --version 2.0.0+b1 --destination .. && helm push ../store-2.0.0+b1.tgz "oci://$REGISTRY/charts" --plain-http
    sed -i 's/2.0.0/2.0.0_b1/' apps/db.yaml
    merging 1 --fetch
    sed -i 's/_b1//' apps/db.yaml
    rm -r "$XDG_CACHE_HOME"
    mkdir ../charts && tar -xf "$SERVED/store-2.0.0.tgz" -C ../charts
    guard 0 lint -f . --charts ../charts --strict
}
