#!/usr/bin/env bats
# ResourceSets of the Flux Operator: their releases, their Kustomizations and their pruning.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl helm yq git
    new_repository
    bootstrap clusters/prod
    one_cluster
    claim files | chart charts/store
    claim plain 'namespace: shop' | put tenants/team-a/claim.yaml
    put apps/set.yaml <<'END'
apiVersion: fluxcd.controlplane.io/v1
kind: ResourceSet
metadata: {name: tenants, namespace: flux-system}
spec:
  inputs:
    - {team: Team A, retries: 3, password: hunter2}
  resources:
    - apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata: {name: '<< inputs.team | slugify >>', namespace: shop}
      spec:
        install: {remediation: {retries: << inputs.retries | int >>}}
        chart: {spec: {chart: charts/store, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
        values: {script: 'echo {{ literal }} >> file', password: '<< inputs.password >>'}
  resourcesTemplate: |
    <<- $name := slugify inputs.team >>
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: << $name >>, namespace: << inputs.provider.namespace >>}
    spec: {path: ./tenants/<< $name >>, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
    <<- if not (get inputs "bare") >>
    ---
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: << $name >>, namespace: shop}
    <<- end >>
END
    commit
}

deleted() {
    field '[.deletions[] | select(.kind == "PersistentVolumeClaim").name] | sort | join(" ")'
}

@test "plain lint checks its releases, and points at it" {
    guard 1 lint -f . --strict -o json
    has "$(places)" 'team-a error:teardown-destroys-data apps/set.yaml:1'
    same "$(unchecked)" ''
    guard 1 lint -f . --fix
    same "$(git status --porcelain)" ''
}

@test "an input that goes takes its release, its Kustomization and its claim" {
    yq -i '.spec.inputs[0].team = "Team B"' apps/set.yaml
    claim other 'namespace: shop' | put tenants/team-b/claim.yaml
    merging 1 --disable install-uninstalls,teardown-destroys-data
    same "$(deleted)" 'files plain team-a'
    git checkout --quiet . && rm apps/set.yaml
    object v1 ConfigMap shop/settings '' | put apps/settings.yaml
    merging 1
    same "$(deleted)" 'files plain team-a'
}

@test "its Kustomization prunes too" {
    claim renamed 'namespace: shop' | put tenants/team-a/claim.yaml
    merging 1
    same "$(deleted)" plain
}

@test "only the operator's own annotation guards an object" {
    local group status
    while read -r group status; do
        sed -i "s|\(metadata: {name: << \$name >>, namespace: shop\).*|\1, annotations: {$group/prune: disabled}}|" apps/set.yaml
        commit
        yq -i '.spec.inputs[0].bare = true' apps/set.yaml
        merging "$status"
        git checkout --quiet .
    done <<'END'
kustomize.toolkit.fluxcd.io 1
fluxcd.controlplane.io 0
END
}

@test "inputs from a provider are not checked, nor is a template that fails, which hides no other" {
    object fluxcd.controlplane.io/v1 ResourceSet shop/previews 'spec: {inputsFrom: [{name: branches}]}' | put apps/previews.yaml
    object fluxcd.controlplane.io/v1 ResourceSetInputProvider shop/branches 'spec: {type: GitHubBranch}' | put apps/provider.yaml
    object fluxcd.controlplane.io/v1 ResourceSet shop/broken 'spec: {inputs: [{a: hunter2}], resourcesTemplate: "<< fail inputs.a >>"}' | put apps/broken.yaml
    object fluxcd.controlplane.io/v1 ResourceSet shop/quoting 'spec: {resourcesTemplate: "<< repeat `hunter2` 3 >>"}' | put apps/quoting.yaml
    guard 1 lint -f . -o json
    has "$(unchecked)" 'ResourceSet/quoting: not checked: its templates fail' 'ResourceSet/previews: not checked: its inputs come from a provider' 'ResourceSet/broken: not checked: its templates fail'
    same "$(applied)" team-a
    lacks "$output" hunter2
    commit
    merging 0
    yq -i '.spec.filter.limit = 1' apps/provider.yaml
    merging 2
    git checkout --quiet .
    yq -i 'del(.spec.inputs[0].retries)' apps/set.yaml
    merging 2
    has "$(unchecked)" 'an input lacks a key'
    same "$(deleted)" ''
}

@test "Static providers give their inputs, by name or by label, and any other provider is a gap" {
    provider() {
        object fluxcd.controlplane.io/v1 ResourceSetInputProvider "shop/$1" "spec: {type: ${2-Static}, defaultValues: {tenant: $1}}" |
            yq '.metadata.labels.team = "a"' | put "apps/$1.yaml"
    }
    provider ash && provider elm
    object fluxcd.controlplane.io/v1 ResourceSet shop/tenants "spec: {inputsFrom: [{name: ash}, {selector: {matchLabels: {team: a}}}],
        resources: [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: '<< inputs.tenant >>', namespace: shop}}]}" | put apps/tenants.yaml
    commit
    rm apps/elm.yaml
    merging 1
    same "$(field '.deletions[].name') $(unchecked)" 'elm '
    provider elm GitHubBranch
    merging 2
}
