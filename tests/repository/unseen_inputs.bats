#!/usr/bin/env bats
# lint --base: a change to a source, a ConfigMap or a Namespace that something unseen depends on.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl helm yq git jq
    new_repository
    bootstrap clusters/prod
    one_cluster
    flux_kustomization other ./other | put clusters/prod/other.yaml
    object source.toolkit.fluxcd.io/v1 GitRepository flux-system/team 'spec: {url: "https://example.invalid/team", ref: {tag: one}}' |
        put other/source.yaml
    settings 'bare: false'
    { echo '{{ if not .Values.bare }}' && claim files && echo '{{ end }}'; } | chart charts/store
    object v1 ConfigMap shop/unused '' | put apps/unused.yaml
}

settings() {
    object v1 ConfigMap flux-system/settings "data: {values.yaml: '$1'}" | put other/settings.yaml
}

STORE="$(chart_at charts/store), valuesFrom: [{kind: ConfigMap, name: settings}]"

# unseen TEXT...: with and without --full. The change is then undone.
unseen() {
    local flag
    for flag in --full=false --full; do
        guard 2 lint -f . --base HEAD $flag -o json
        has "$(field '.notChecked[] | select(.changed) | "\(.kind)/\(.name): \(.reason)"')" "$@"
    done
    git checkout --quiet .
}

passes() {
    guard 0 lint -f . --base HEAD
    git checkout --quiet .
}

@test "a source behind a HelmChart or an ArtifactGenerator" {
    object source.toolkit.fluxcd.io/v1 HelmChart flux-system/app 'spec: {chart: ./app, sourceRef: {kind: GitRepository, name: team}}' |
        put other/chart.yaml
    helm_release flux-system/app 'chartRef: {kind: HelmChart, name: app}' | put apps/app.yaml
    object source.extensions.fluxcd.io/v1beta1 ArtifactGenerator flux-system/parts \
        'spec: {sources: [{alias: a, kind: GitRepository, name: team}], artifacts: [{name: part, copy: [{from: "@a/part/**", to: "@artifact/"}]}]}' |
        put other/generator.yaml
    flux_kustomization part ./ 'sourceRef: {kind: ExternalArtifact, name: part}' | put clusters/prod/part.yaml
    commit
    yq -i '.spec.interval = "5m"' other/source.yaml
    passes
    yq -i '.spec.ref.tag = "two"' other/source.yaml
    unseen 'HelmRelease/app: not checked: its chart changes' 'Kustomization/part: not checked: its source changes'
}

@test "the variables, the ignore rules and the spec of another repository's Kustomization" {
    flux_kustomization team ./app 'sourceRef: {kind: GitRepository, name: team}, postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}' |
        put clusters/prod/team.yaml
    commit
    yq -i '.data.a = "b"' apps/unused.yaml
    yq -i '.spec.images = [{"name": "app", "newTag": "2"}]' clusters/prod/team.yaml
    passes
    settings 'bare: true'
    unseen 'Kustomization/team: not checked: it may use ConfigMap/settings'
    yq -i '.spec.ignore = "/app/claim.yaml"' other/source.yaml
    unseen 'its source changes'
    yq -i '.spec.force = true' clusters/prod/team.yaml
    unseen 'what it applies changes'
}

@test "what a Kustomization that fails on both sides still runs" {
    helm_release flux-system/store "$STORE, targetNamespace: shop" | put apps/store.yaml
    put apps/kustomization.yaml 'resources: [store.yaml, missing.yaml]'
    object v1 Namespace shop '' | put other/namespace.yaml
    commit
    settings 'bare: true'
    unseen 'Kustomization/apps: not checked: it may use ConfigMap/settings'
    rm other/namespace.yaml
    guard 2 lint -f . --base HEAD --accept Namespace/shop
    has "$output" 'it may use Namespace/shop'
}

@test "a Namespace that an unchecked chart installs into" {
    helm_release flux-system/remote 'targetNamespace: shop' | put apps/remote.yaml
    object v1 Namespace shop '' | put other/namespace.yaml
    commit
    rm other/namespace.yaml
    guard 2 lint -f . --base HEAD --accept Namespace/shop
    has "$output" 'its target Namespace/shop goes'
}

@test "the values, the chart and the provider of a ResourceSet that is not expanded" {
    local release="{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: store}, spec: {$STORE}}"
    object fluxcd.controlplane.io/v1 ResourceSet flux-system/previews "spec: {inputsFrom: [{selector: {}}], resources: [$release]}" |
        put apps/set.yaml
    object fluxcd.controlplane.io/v1 ResourceSetInputProvider flux-system/branches 'spec: {type: GitHubBranch}' | put other/provider.yaml
    commit
    yq -i '.data.a = "b"' apps/unused.yaml
    passes
    settings 'bare: true'
    unseen 'it may use ConfigMap/settings'
    claim renamed | chart charts/store
    unseen 'it may use the chart charts/store'
    yq -i '.metadata.labels.team = "b"' other/provider.yaml
    unseen ResourceSet/previews
}

@test "a ResourceSet's copy has the data of its original" {
    local copy='{name: settings, namespace: shop, annotations: {fluxcd.controlplane.io/copyFrom: flux-system/settings}}'
    object fluxcd.controlplane.io/v1 ResourceSet flux-system/copies "spec: {resources: [{apiVersion: v1, kind: ConfigMap, metadata: $copy}]}" |
        put clusters/prod/set.yaml
    helm_release shop/store "$STORE" | put apps/store.yaml
    commit
    settings 'bare: true'
    guard 1 lint -f . --base HEAD
    has "$output" PersistentVolumeClaim/shop/files
}

@test "a ConfigMap and a Kustomization that a chart renders" {
    {
        echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {values.yaml: "bare: {{ .Values.bare }}"} }'
        flux_kustomization inner './{{ .Values.path }}'
    } | chart charts/maker
    helm_release shop/maker "$(chart_at charts/maker), values: {bare: false, path: one}" | put other/maker.yaml
    helm_release shop/store "$STORE" | put apps/store.yaml
    commit
    yq -i '.spec.values.image = "new"' other/maker.yaml
    passes
    yq -i '.spec.values.bare = true' other/maker.yaml
    unseen 'HelmRelease/store: not checked: it uses ConfigMap/settings, which a chart renders'
    yq -i '.spec.values.path = "two"' other/maker.yaml
    unseen 'Kustomization/inner: not checked: it or its inputs change'
}

@test "a ResourceSet that is not expanded hides only the files at its fixed path" {
    local made='{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: "pr-<< inputs.id >>"},
        spec: {path: ./preview, sourceRef: {kind: GitRepository, name: flux-system}}}'
    object fluxcd.controlplane.io/v1 ResourceSet flux-system/previews "spec: {inputsFrom: [{name: pulls}], resources: [$made]}" | put apps/set.yaml
    put preview/kustomization.yaml 'resources: [../base/claim.yaml]'
    claim data | put base/claim.yaml
    claim unused | put archive/claim.yaml
    commit
    rm archive/claim.yaml
    passes
    claim renamed | put base/claim.yaml
    unseen file/base/claim.yaml ResourceSet/flux-system/previews
}
