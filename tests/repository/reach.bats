#!/usr/bin/env bats
# lint --base builds little, and still has the verdict of --full.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl helm yq git jq
    new_repository
    bootstrap clusters/prod
    one_cluster
    flux_kustomization other ./other | put clusters/prod/other.yaml
    claim '{{ .Values.name }}' | chart charts/store
    object v1 ConfigMap shop/values 'data: {values.yaml: "name: one"}' | put other/values.yaml
    helm_release shop/store "$(chart_at charts/store), valuesFrom: [{kind: ConfigMap, name: values}]" | put apps/store.yaml
}

# loses NAME [FLAG...]: with an empty cache, with a full one, and with --full.
loses() {
    local full
    rm -rf "$XDG_CACHE_HOME"
    for full in false false true; do
        merging 1 --full=$full "${@:2}"
        same "$(field '.deletions[] | select(.kind == "PersistentVolumeClaim").name')" "$1"
    done
}

@test "lint inside the folder of a chart or of a ConfigMap reports on their users" {
    commit
    claim renamed | chart charts/store
    put README.md hello
    (cd charts && loses one)
    (cd charts/store && loses one)
    git checkout --quiet .
    sed -i s/one/two/ other/values.yaml
    (cd other && loses one)
}

@test "values that serve a known release and the child of a chart from elsewhere" {
    yq -i '.spec.values.name = "fixed"' apps/store.yaml
    helm_release shop/child "$(chart_at charts/store), valuesFrom: [{kind: ConfigMap, name: values}]" | chart ../remote/parent
    flux_kustomization parents ./parents | put clusters/prod/parents.yaml
    helm_release shop/parent | put parents/parent.yaml
    commit
    sed -i s/one/two/ other/values.yaml
    loses one --charts ../remote
    merging 2
    has "$(unchecked)" 'HelmRelease/parent' 'a child of it may use the values in ConfigMap/values'
}

@test "a Kustomization counts however its kind is spelt or set" {
    claim data 'namespace: shop' | put inner/data.yaml
    object v1 ConfigMap shop/kept '' | put inner/kept.yaml
    flux_kustomization inner ./inner | yq -o json | sed 's/Kustomization/Kustomiz\\u0061tion/; s/kustomize[.]/kustomiz\\u0065./' | put other/inner.yaml
    commit
    mv inner/data.yaml ..
    loses data
    git checkout --quiet .
    flux_kustomization inner ./inner | yq '.kind = "Draft" | .apiVersion = "v1"' | put other/inner.yaml
    put other/kustomization.yaml '{resources: [inner.yaml, values.yaml], patches: [{target: {kind: Draft}, path: kind.yaml}]}'
    put other/kind.yaml <<'END'
- {op: replace, path: /kind, value: Kustomization}
- {op: replace, path: /apiVersion, value: kustomize.toolkit.fluxcd.io/v1}
END
    commit
    rm inner/data.yaml
    loses data
}

@test "a file that a hidden Kustomization could read is a gap, whatever its name" {
    # shellcheck disable=SC2016
    flux_kustomization hidden './${TEAM}' | put clusters/prod/hidden.yaml
    put team/kustomization.yaml 'configMapGenerator: [{name: names, envs: [names.txt]}]'
    put team/names.txt CLAIM=one
    rm -r charts apps/store.yaml && claim data | put apps/data.yaml
    commit
    put README.md hello
    put .github/workflows/test.yaml 'on: push'
    put Taskfile.yaml 'tasks: {}'
    merging 0
    put team/names.txt CLAIM=two
    merging 2
    has "$(unchecked)" file/team/names.txt Kustomization/flux-system/hidden
}

@test "a second run builds nothing again, and the cache has no word of the repository" {
    object v1 Secret shop/login 'stringData: {password: CANARY}' | put apps/secret.yaml
    yq -i '.spec.values.token = "CANARY"' apps/store.yaml
    commit
    yq -i '.data.other = "CANARY"' other/values.yaml
    counting kubectl
    merging 0
    local first=$output
    [ "$(runs_of kubectl)" -gt 1 ]
    counting kubectl
    merging 0
    same "$(runs_of kubectl) $output" "1 $first"
    run -1 grep -rE 'CANARY|Q0FOQVJZ|shop|store' "$XDG_CACHE_HOME"
}

@test "a cache that is damaged, or is of another kubectl, is ignored" {
    commit
    sed -i s/one/two/ other/values.yaml
    merging 1
    local first=$output
    sed -i '2,$s/[0-9]\+/7/g' "$XDG_CACHE_HOME"/kubectl-remguard/results-*/*
    merging 1
    same "$output" "$first"
    put ../newer/kubectl "#!/bin/sh"$'\n'"[ \$1 != version ] || exec echo v9; exec '$(command -v kubectl)' \"\$@\""
    chmod +x ../newer/kubectl
    PATH=$(realpath ../newer):$PATH
    counting kubectl
    merging 1
    [ "$(runs_of kubectl)" -gt 1 ]
    XDG_CACHE_HOME=/dev/null merging 1
}

@test "a --chart that matches nothing is an error, wherever the release is" {
    helm_release shop/remote | put other/remote.yaml
    commit
    yq -i '.spec.values.image = "new"' apps/store.yaml
    merging 0 --chart remote=charts/store
    merging 2 --chart typo=charts/store
    has "$stderr" '--chart typo: no HelmRelease and no chart has that name'
    guard 2 lint -f . --chart typo=charts/store
}

@test "a chart that drops a claim with the last object of an API" {
    { echo '{{ if .Capabilities.APIVersions.Has "example.org/v1" }}' && claim gated && echo '{{ end }}'; } | chart charts/store
    object example.org/v1 Widget shop/last '' | put other/widget.yaml
    commit
    rm other/widget.yaml
    loses gated
}

@test "a file that the search for builds passes over is a gap" {
    flux_kustomization extra ./extra | put .hidden/extra.yaml
    claim extra | put extra/claim.yaml
    commit
    rm .hidden/extra.yaml
    merging 2
    has "$(unchecked)" 'file/.hidden/extra.yaml' 'name it with -f'
    git checkout --quiet . && claim renamed | chart charts/store
    merging 2 --no-build
    has "$(unchecked)" 'without --no-build'
    git checkout --quiet . && one_cluster 'targetNamespace: moved'
    guard 2 lint -f clusters/prod/apps.yaml --base HEAD
    has "$output" 'is built only if -f names a folder'
}

@test "a Kustomization in a chart from elsewhere counts alike in all runs" {
    flux_kustomization inner ./apps | chart ../remote/parent
    helm_release shop/parent | put other/parent.yaml
    claim data 'namespace: shop' | put apps/data.yaml
    one_cluster 'prune: false'
    commit
    local full
    for full in false true; do
        yq -i '.spec.values.image = "new"' apps/store.yaml
        merging 0 --charts ../remote --full=$full
        rm apps/data.yaml
        merging 2 --charts ../remote --full=$full
        has "$(unchecked)" file/apps/data.yaml Kustomization/flux-system/inner
        git checkout --quiet .
    done
}
