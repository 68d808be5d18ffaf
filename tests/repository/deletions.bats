#!/usr/bin/env bats
# lint --base: the data that a merge deletes, outside releases too, and how that is told.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl helm yq git
    new_repository
    bootstrap clusters/prod
    one_cluster
    object v1 Namespace shop '' | put clusters/prod/shop.yaml
    object v1 ConfigMap shop/settings '' | put apps/settings.yaml
    volume data | put apps/data.yaml
    commit
}

# volume NAME [SPEC]
volume() {
    object v1 PersistentVolumeClaim "shop/$1" "spec: {resources: {requests: {storage: 5Gi}}, ${2-}}"
}

postgres() {
    object postgresql.cnpg.io/v1 Cluster shop/db 'spec: {storage: {size: 20Gi}}'
}

# store [SPEC]: a release of charts/store.
store() {
    helm_release shop/store "$(chart_at charts/store 'reconcileStrategy: Revision'), ${1-}" | put apps/store.yaml
}

# merging STATUS [FLAG...]
deleted() {
    field '.deletions[] | "\(.kind)/\(.namespace)/\(.name) \(.cause)\(if .certain then "" else "?" end)"' | sort
}

@test "the manual's tree is what is printed, and every format has it" {
    postgres | put apps/db.yaml
    claim files | yq '.spec.resources.requests.storage = "1Gi"' | chart charts/store
    store
    commit
    rm clusters/prod/apps.yaml
    guard 1 lint -f . --base HEAD --report sarif=../sarif --report junit=../junit --report markdown=../markdown --report github=../github --report gitlab=../gitlab
    same "$output" "$(sed -n '/^\$ kubectl remguard lint/,/^```/p' "$ROOT/docs/pull-requests.md" | sed '1d; $d; s|origin/main|HEAD|; s| && git commit.*||')"
    local format
    for format in sarif junit markdown github gitlab; do
        has "$(cat ../$format)" '└─ PersistentVolumeClaim/shop/files (1Gi)' 'deletionPolicy: Orphan'
    done
    merging 1
    same "$(field '.deletions[] | select(.name == "files") | [.group, .cluster, .file, .cause, .because, .certain, .accepted] | @csv')" \
        '"","clusters/prod","apps/store.yaml","with-owner","HelmRelease/shop/store",true,false'
    same "$(field '.findings[] | "\(.rule) \(.kind) \(.name)"')" 'change-deletes-data Kustomization apps'
}

@test "a repository with no HelmRelease is fine, and so are a moved file, a ConfigMap and a guarded claim" {
    merging 0
    guard 0 lint -f .
    echo hello | put notes/README
    refused 'no HelmRelease' lint -f notes
    volume guarded | yq '.metadata.labels."kustomize.toolkit.fluxcd.io/prune" = "Disabled"' | put apps/guarded.yaml
    commit
    rm apps/settings.yaml apps/guarded.yaml
    mkdir apps/moved && mv apps/data.yaml apps/moved/
    merging 0 --strict
    same "$(field '.findings + .deletions | length')" 0
}

@test "a claim, a database and the Namespace of a release are each named" {
    postgres | put apps/db.yaml
    claim files | chart charts/store
    store
    commit
    rm apps/data.yaml apps/db.yaml clusters/prod/shop.yaml
    merging 1
    same "$(deleted | cut -d ' ' -f 1 | xargs)" 'Cluster/shop/db Namespace//shop PersistentVolumeClaim/shop/data PersistentVolumeClaim/shop/files'
}

@test "--accept takes the objects that it names and no others, and --ignore takes no claim" {
    volume more | put apps/more.yaml
    commit
    rm apps/data.yaml apps/more.yaml
    merging 1 --ignore shop/data --ignore shop/more
    merging 1 --accept PersistentVolumeClaim/shop/data
    same "$(field '.findings[].deletes[]') $(field '.deletions[] | select(.accepted).name')" 'PersistentVolumeClaim/shop/more data'
    merging 0 --accept '*/shop/*'
    git checkout --quiet . && rm clusters/prod/shop.yaml
    merging 1 --accept Namespace/shop
    merging 1 --accept '*/shop/*'
    merging 0 --accept Namespace/shop --accept '*/shop/*'
    same "$(field '[.deletions[].accepted] | "\(length) \(all)"')" '3 true'
}

@test "a chart's claim is known by its namespace, and a long list is whole in JSON and under --verbose" {
    local number
    for number in {1..20}; do claim "c$number" 'namespace: "{{ .Values.place }}"'; done | chart charts/store
    store 'values: {place: one}'
    commit
    store 'values: {place: two}'
    merging 1
    same "$(deleted | grep -c 'PersistentVolumeClaim/one/c[0-9]* upgraded$') $(field '.findings[0].deletes | length')" '20 20'
    guard 1 lint -f . --base HEAD
    has "$output" 'and 8 more' '--verbose shows all'
    guard 1 lint -f . --base HEAD --verbose
    has "$output" '└─ PersistentVolumeClaim/one/c20'
}

@test "a move out of a suspended Kustomization hides no claim that the chart drops" {
    one_cluster 'suspend: true'
    flux_kustomization other ./other | put clusters/prod/other.yaml
    object v1 ConfigMap shop/other '' | put other/settings.yaml
    { echo '{{ if not .Values.bare }}' && claim files && echo '{{ end }}'; } | chart charts/store
    store
    commit
    store 'values: {bare: true}'
    mv apps/store.yaml other/
    merging 1 --fail-on error
    has "$(deleted)" 'PersistentVolumeClaim/shop/files upgraded'
}

@test "a kind that is not known is never called harmless, nor is a ResourceSet with a provider" {
    object a.example/v1 Thing shop/thing 'spec: {}' | chart charts/store
    object a.example/v1 Thing shop/plain 'spec: {}' | put apps/plain.yaml
    object fluxcd.controlplane.io/v1 ResourceSet shop/set 'spec: {inputsFrom: [{name: a}]}' | put apps/set.yaml
    store
    commit
    chart charts/store </dev/null
    rm apps/plain.yaml apps/set.yaml
    merging 1
    same "$(field '.findings[] | "\(.severity) \(.kind)/\(.name)"' | sort | xargs)" 'warning HelmRelease/store warning ResourceSet/set warning Thing/plain'
    merging 0 --harmless a.example --accept 'ResourceSet/*'
    merging 1 --holds-data a.example/Thing --fail-on error
}

@test "a teardown that loses another object than before is a new finding" {
    claim files | chart charts/store
    store "$RETRIES"
    commit
    postgres | chart charts/store
    merging 1 --disable change-uninstalls
    same "$(field '.findings[] | "\(.rule) \(.deletes[])"')" 'teardown-destroys-data Cluster/shop/db'
}

@test "a retained volume is a warning that says the data survives" {
    object storage.k8s.io/v1 StorageClass kept 'reclaimPolicy: Retain' | put clusters/prod/class.yaml
    volume files 'storageClassName: kept' | put apps/files.yaml
    commit
    rm apps/files.yaml
    guard 0 lint -f . --base HEAD --fail-on error
    has "$output" 'warning: merging this deletes 1 claim whose data survives' 'the data survives and the workload starts empty'
}

@test "a source that follows another branch is judged by the pull request for that branch" {
    bootstrap clusters/prod 'ref: {branch: production}'
    commit
    git branch production
    git checkout --quiet -b topic
    rm apps/data.yaml
    commit
    guard 0 lint -f . --base main
    guard 1 lint -f . --base production
    guard 1 lint -f . --base HEAD^
}

@test "a tag that the clone lacks is said, and the change stands in for it" {
    bootstrap clusters/prod 'ref: {tag: v9}'
    commit
    rm apps/data.yaml
    merging 1
    has "$(unchecked)" 'GitRepository/flux-system: not checked: it follows refs/tags/v9'
    git tag v9
    merging 0 --strict
}

@test "a subfolder is told of its own deletions, and a plain folder is compared too" {
    volume more | put apps/more/claim.yaml
    object v1 ConfigMap shop/more '' | put apps/more/settings.yaml
    commit
    rm apps/data.yaml apps/more/claim.yaml
    guard 1 lint -f apps/more --base HEAD -o json
    same "$(deleted)" 'PersistentVolumeClaim/shop/more pruned'
    git checkout --quiet . && rm -r clusters && commit
    rm apps/data.yaml
    merging 1
    same "$(deleted)" 'PersistentVolumeClaim/shop/data pruned?'
}

@test "a volume that the same change stops retaining is lost" {
    object v1 PersistentVolume disk 'spec: {persistentVolumeReclaimPolicy: Retain}' | put apps/disk.yaml
    volume data 'volumeName: disk' | put apps/data.yaml
    commit
    rm apps/data.yaml
    merging 0 --fail-on error
    sed -i s/Retain/Delete/ apps/disk.yaml
    merging 1 --fail-on error
}

@test "a prune is not certain under a suspended source, or behind a dependency that the repository lacks" {
    one_cluster 'dependsOn: [{name: gone}]'
    commit
    rm apps/data.yaml
    merging 1 --fail-on error
    same "$(deleted)" 'PersistentVolumeClaim/shop/data pruned?'
    git checkout --quiet . && one_cluster && bootstrap clusters/prod 'suspend: true' && commit
    rm apps/data.yaml
    merging 0 --fail-on error
    has "$(field '.findings[].message')" 'once what is suspended is resumed'
}

@test "a prune under two conditions names both" {
    one_cluster 'dependsOn: [{name: gone}]' && bootstrap clusters/prod 'suspend: true' && commit
    rm apps/data.yaml
    merging 0 --fail-on error
    has "$(field '.findings[].message')" 'is resumed, and if what its Kustomization depends on is in the cluster'
}

@test "a FluxInstance that syncs another folder prunes what the old one had" {
    object fluxcd.controlplane.io/v1 FluxInstance flux-system/flux 'spec: {sync: {kind: GitRepository, path: clusters/prod}}' |
        put clusters/prod/flux-system/gotk-sync.yaml
    commit
    sed -i 's|clusters/prod|&/flux-system|' clusters/prod/flux-system/gotk-sync.yaml
    merging 1
    has "$(deleted)" PersistentVolumeClaim/shop/data
}

@test "a FluxInstance keeps what it has taken over from the bootstrap, unless it is paused" {
    object v1 Namespace flux-system '' | put clusters/prod/flux-system/gotk-components.yaml
    object fluxcd.controlplane.io/v1 FluxInstance flux-system/flux 'spec: {sync: {kind: GitRepository, path: clusters/prod}}' |
        put clusters/prod/instance.yaml
    commit
    rm clusters/prod/flux-system/gotk-components.yaml
    merging 0
    git checkout --quiet .
    yq -i '.metadata.annotations."fluxcd.controlplane.io/reconcile" = "disabled"' clusters/prod/instance.yaml
    commit
    rm clusters/prod/flux-system/gotk-components.yaml
    merging 1
    has "$(deleted)" Namespace/
}

@test "a Kustomization that a chart renders is not checked" {
    flux_kustomization inner ./inner | chart charts/store
    store
    guard 2 lint -f . --strict -o json
    has "$(unchecked)" 'Kustomization/inner: not checked: a chart renders it'
}

@test "a Secret's value in the name of a chart's claim is not printed" {
    claim 'files-{{ .Values.token }}' | chart charts/store
    object v1 Secret shop/values 'stringData: {values.yaml: "token: hunter2"}' | put apps/secret.yaml
    store 'valuesFrom: [{kind: Secret, name: values}]'
    commit
    sed -i s/hunter2/hunter3/ apps/secret.yaml
    merging 1
    same "$(deleted)" 'PersistentVolumeClaim/shop/files-*** upgraded'
    lacks "$output" hunter
}

@test "from Flux 2.10 on, an uninstall races the release that adopts its claim" {
    local version doubt
    claim files | chart charts/store
    while read -r version doubt; do
        object fluxcd.controlplane.io/v1 FluxInstance flux-system/flux "spec: {distribution: {version: $version}}" | put clusters/prod/flux.yaml
        store
        commit
        helm_release shop/heir "$(chart_at charts/store)" | put apps/store.yaml
        guard 1 lint -f . --base HEAD -o json
        same "$(deleted | grep files)" "PersistentVolumeClaim/shop/files with-owner$doubt"
    done <<'END'
2.9.0
2.10.0 ?
END
}
