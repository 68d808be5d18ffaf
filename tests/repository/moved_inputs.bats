#!/usr/bin/env bats
# lint --base resolves the sources and the subcharts of both sides, or says that it can't.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl helm yq git jq
    new_repository
    one_cluster
    claim data 'namespace: shop' | put apps/data.yaml
    object v1 ConfigMap shop/settings '' | put apps/settings.yaml
}

follows() {
    bootstrap clusters/prod "ref: {$1}"
}

loses() {
    merging 1 "${@:2}"
    same "$(field '.deletions[] | select(.kind == "PersistentVolumeClaim").name')" "$1"
}

unseen() {
    merging 2
    has "$(unchecked)" "$@"
}

@test "a range that moves is built at its highest tag" {
    follows 'semver: 1.x' && commit && git tag v1.0.0
    commit && git tag 1.10.0 && git tag v2.0.0 && git tag nightly
    rm apps/data.yaml && commit && git tag v2.1.0
    follows 'semver: ">=1.0.0 <2.1.0"'
    merging 0
    follows 'semver: 2.x'
    loses data
    follows 'branch: main'
    loses data
    follows 'semver: 3.x'
    git checkout --quiet v2.0.0 -- apps
    unseen 'this clone lacks 3.x'
}

@test "a claim that goes beside a range that moves ships with the next tag" {
    follows 'semver: 1.x' && commit && git tag v1.0.0
    follows 'semver: ">=1.0.0"'
    rm apps/data.yaml
    loses data
}

@test "a source that moves to a tag, a branch or an address that the clone lacks" {
    follows 'branch: main' && commit
    follows 'tag: v9'
    unseen 'this clone lacks refs/tags/v9'
    follows 'branch: stable'
    unseen 'this clone lacks stable'
    git branch stable
    merging 0
    follows 'name: refs/heads/main'
    sed -i 's|https://example.invalid/a|ssh://git@example.invalid:22/a.git|' clusters/prod/flux-system/gotk-sync.yaml
    merging 0
    sed -i 's|/a.git|/fork.git|' clusters/prod/flux-system/gotk-sync.yaml
    unseen 'its source moves to another address'
}

@test "a Kustomization or a chart that moves to a source at an unknown tag" {
    follows 'branch: main'
    object source.toolkit.fluxcd.io/v1 GitRepository flux-system/old "spec: {url: 'https://example.invalid/a', ref: {tag: v0}}" |
        put clusters/prod/old.yaml
    claim files | chart charts/store
    helm_release shop/store "$(chart_at charts/store)" | put apps/store.yaml
    commit
    yq -i '.spec.chart.spec.sourceRef.name = "old"' apps/store.yaml
    unseen 'HelmRelease/store' 'this clone lacks refs/tags/v0'
    git checkout --quiet . && one_cluster 'sourceRef: {kind: GitRepository, name: old}'
    unseen 'Kustomization/apps' 'this clone lacks refs/tags/v0'
}

# depends_on VERSION REPOSITORY: with its archive, which git ignores.
depends_on() {
    claim "db-$1" | chart ../db
    put charts/store/Chart.yaml "{apiVersion: v2, name: store, version: $1, dependencies: [{name: db, version: $1, repository: '$2'}]}"
    rm -f charts/store/charts/*
    helm package ../db --version "$1" --destination charts/store/charts >/dev/null
}

@test "a subchart that git ignores stands in only for its own version" {
    follows 'branch: main'
    echo '*.tgz' >.gitignore
    helm_release shop/store "$(chart_at charts/store)" | put apps/store.yaml
    depends_on 1.0.0 http://127.0.0.1:1 && commit
    yq -i '.spec.values.image = "new"' apps/store.yaml
    merging 0
    cp charts/store/charts/db-1.0.0.tgz ..
    depends_on 2.0.0 http://127.0.0.1:1
    unseen 'before the change it depends on db'
    cp ../db-1.0.0.tgz charts/store/charts/
    loses db-1.0.0
    put charts/store/Chart.yaml '{apiVersion: v2, name: store, version: 3.0.0}'
    loses db-1.0.0
}

@test "a subchart that git ignores serves neither side if it fits two different dependencies" {
    follows 'branch: main'
    echo '*.tgz' >.gitignore
    helm_release shop/store "$(chart_at charts/store)" | put apps/store.yaml
    depends_on 2.0.0 http://127.0.0.1:1
    yq -i '.dependencies[0].version = ">=1.0.0"' charts/store/Chart.yaml && commit
    yq -i '.version = "2.1.0" | .dependencies[0].version = ">=2.0.0"' charts/store/Chart.yaml
    unseen 'it depends on db'
    yq -i '.dependencies[0] |= . * {"version": ">=1.0.0", "repository": "http://127.0.0.1:2"}' charts/store/Chart.yaml
    unseen 'it depends on db'
}

@test "a shallow clone doesn't show which chart Flux has" {
    follows 'branch: main'
    claim files | chart charts/store
    helm_release shop/store "$(chart_at charts/store)" | put apps/store.yaml
    commit
    echo '# empty' | chart charts/store && commit
    git clone --quiet --depth 1 "file://$PWD" ../shallow
    sed -i s/1.0.0/1.0.1/ charts/store/Chart.yaml ../shallow/charts/store/Chart.yaml
    loses files
    cd ../shallow
    unseen HelmRelease/store 'git fetch --unshallow'
}

@test "what a source includes changes" {
    bootstrap clusters/prod 'recurseSubmodules: true, include: [{repository: {name: team}, toPath: apps/team}]'
    object source.toolkit.fluxcd.io/v1 GitRepository flux-system/team "spec: {url: 'https://example.invalid/team', ref: {tag: v1}}" |
        put clusters/prod/team.yaml
    commit
    yq -i '.spec.ref.tag = "v2"' clusters/prod/team.yaml
    unseen Kustomization/apps 'what its source includes'
    git checkout --quiet . && sed -i /recurseSubmodules/d clusters/prod/flux-system/gotk-sync.yaml
    unseen Kustomization/apps recurseSubmodules
}

@test "a chart's hidden files and a chart's archive count as its inputs" {
    follows 'branch: main'
    claim files | chart charts/store
    helm package charts/store --destination packed >/dev/null
    helm_release shop/store "$(chart_at charts/store)" | put apps/store.yaml
    helm_release shop/remote | put apps/remote.yaml
    commit
    put charts/store/.helmignore templates/all.yaml
    loses files
    git rm --quiet apps/store.yaml && commit
    helm package charts/store --destination packed >/dev/null
    loses files --chart remote=packed/store-1.0.0.tgz
}

with_class() {
    { claim data 'namespace: shop' && echo "spec: {storageClassName: $1}"; } | put apps/data.yaml
}

@test "force is turned on after an edit that the API server refused" {
    follows 'branch: main'
    with_class slow && commit
    put README.md hello && commit
    one_cluster 'force: true'
    merging 0
    git checkout --quiet . && with_class fast && commit
    git mv apps/data.yaml apps/moved.yaml && commit
    one_cluster 'force: true'
    loses data
    has "$(field '.remarks[]')" 'was refused or held back'
    git clone --quiet --depth 1 "file://$PWD" ../shallow && cd ../shallow
    yq -i '.metadata.annotations."kustomize.toolkit.fluxcd.io/force" = "enabled"' apps/moved.yaml
    unseen PersistentVolumeClaim/data 'git fetch --unshallow'
}

@test "force comes with a new owner, or after an edit that a variable made" {
    follows 'branch: main'
    local spec='postBuild: {substituteFrom: [{kind: ConfigMap, name: sizes}]}' size
    flux_kustomization settings ./settings | put clusters/prod/settings.yaml
    one_cluster "prune: false, $spec"
    # shellcheck disable=SC2016
    with_class 'slow, resources: {requests: {storage: "${SIZE}"}}'
    for size in 1Gi 10Gi 5Gi; do
        object v1 ConfigMap flux-system/sizes "data: {SIZE: $size}" | put settings/sizes.yaml && commit
    done
    one_cluster "prune: false, force: true, $spec"
    loses data
    flux_kustomization renamed ./apps "force: true, $spec" | put clusters/prod/apps.yaml
    loses data
}
