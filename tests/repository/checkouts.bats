#!/usr/bin/env bats
# lint sees the whole repository from any of its folders, and nothing that merely lies in it.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl yq git
    new_repository
    one_cluster "$(patch_of_retries '{kind: HelmRelease}')"
    helm_release apps/db | put apps/db/release.yaml
    helm_release apps/web | put apps/web/release.yaml
}

@test "a subfolder gets its cluster's patches, and only its own releases are reported" {
    flux_kustomization broken ./broken | put clusters/prod/broken.yaml
    put broken/kustomization.yaml 'resources: [gone.yaml]'
    object fluxcd.controlplane.io/v1 ResourceSet apps/set 'spec: {inputsFrom: [{name: a}]}' | put apps/web/set.yaml
    cd apps/db
    guard 1 lint -f . -o json
    same "$(places) $(field '[.notChecked[].name] | join(" ")')" "db warning:install-uninstalls $(line_of ../../clusters/prod/apps.yaml patch:) db"
    cd ../..
    guard 1 lint -f apps/db -f apps/web -o json
    same "$(applied) $(field '[.notChecked[].name] | join(" ")')" 'db web db web set'
    guard 2 lint -f clusters -o json
    same "$(applied)" 'db web'
    put clusters/prod/kustomization.yaml 'resources: [apps.yaml, gone.yaml]'
    guard 2 lint -f apps/db
    has "$stderr" 'gone.yaml is not there'
}

@test "an overlay has a part in its base, and a patch in what it changes" {
    put apps/kustomization.yaml '{resources: [../overlay, web/release.yaml], components: [../slow]}'
    put overlay/kustomization.yaml 'resources: [../apps/db/release.yaml]'
    put slow/kustomization.yaml '{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component,
        patches: [{target: {name: web}, patch: "- {op: add, path: /spec/timeout, value: 9m}"}]}'
    guard 1 lint -f overlay -o json
    same "$(policies)" 'apps/db uninstall 5m null'
    guard 1 lint -f slow -o json
    same "$(policies)" 'apps/web uninstall 9m null'
}

@test "a Flux repository that is kept in a folder of another is built from there" {
    mkdir example && mv clusters apps example/
    flux_kustomization other ./other | put clusters/prod/other.yaml
    helm_release apps/other | put other/release.yaml
    guard 1 lint -f example/apps/db -o json
    same "$(policies)" 'apps/db uninstall 5m null'
    rm -rf .git
    guard 1 lint -f example/clusters -o json
    same "$(applied)" 'db web'
}

@test "clusters are found in a hidden folder and in JSON, but not in an archive" {
    mkdir .flux && mv clusters .flux/
    flux_kustomization old ./apps/old | put .archive/old.yaml
    helm_release apps/old "$RETRIES" | put .archive/release.yaml
    guard 1 lint -f . -o json
    same "$(policies)" $'apps/db uninstall 5m null\napps/web uninstall 5m null'
    yq -o json .flux/clusters/prod/apps.yaml | put clusters/prod/apps.json
    put clusters/prod/kustomization.yaml 'resources: [apps.json]'
    rm -r .flux
    guard 1 lint -f . -o json
    same "$(policies)" $'apps/db uninstall 5m null\napps/web uninstall 5m null'
}

@test "beside a bootstrapped cluster, a hidden folder counts only with a bootstrap of its own" {
    bootstrap clusters/prod
    one_cluster
    flux_kustomization old ./apps "$(patch_of_retries '{kind: HelmRelease}')" | put .old/apps.yaml
    guard 0 lint -f . -o json
    has "$(unchecked)" 'folder/.old: not checked: it is hidden and no cluster is bootstrapped on it'
    bootstrap .old
    local name
    for name in a b c; do
        flux_kustomization $name ./elsewhere "sourceRef: {kind: GitRepository, name: $name}" | put .old/$name.yaml
    done
    guard 1 lint -f . -o json
    has "$(policies)" 'apps/db uninstall'
}

@test "a broken build fails only a run that asks about it" {
    bootstrap clusters/prod
    bootstrap clusters/dev
    put tools/testdata/bad/kustomization.yaml 'resources: [gone.yaml]'
    flux_kustomization bad ./tools/testdata/bad | put tools/testdata/flux.yaml
    guard 1 lint -f apps
    put clusters/dev/kustomization.yaml 'resources: [flux-system/gotk-sync.yaml, gone.yaml]'
    guard 1 lint -f clusters/prod
    guard 2 lint -f apps
}

@test "the folder of an OCI source is found where only one fits" {
    one_cluster "sourceRef: {kind: OCIRepository, name: fleet}, $(patch_of_retries '{kind: HelmRelease}')"
    mkdir kubernetes && mv apps kubernetes/
    local folder
    for folder in . kubernetes kubernetes/apps/db; do
        guard 1 lint -f $folder -o json
        has "$(policies)" 'apps/db uninstall'
    done
    cp -r kubernetes copy
    guard 2 lint -f .
    has "$stderr" 'add --source fleet=DIR'
    guard 1 lint -f . --source fleet=kubernetes
}

@test "a FluxInstance's patches reach the Kustomization and the source that it makes" {
    rm -r clusters
    put flux.yaml <<'END'
apiVersion: fluxcd.controlplane.io/v1
kind: FluxInstance
metadata: {name: flux, namespace: flux-system}
spec:
  sync: {kind: GitRepository, url: "https://example.invalid/a", ref: refs/heads/main, path: apps}
  kustomize:
    patches:
      - patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: helm-controller}, spec: {replicas: 1}}"
      - target: {kind: GitRepository}
        patch: "- {op: add, path: /spec/ignore, value: web}"
      - target: {kind: Kustomization}
        patch: |
          - op: add
            path: /spec/patches
            value:
              - target: {kind: HelmRelease}
                patch: |
                  - op: add
                    path: /spec/install
                    value: {remediation: {retries: 3}}
END
    guard 1 lint -f . -o json
    same "$(applied) $(places)" "db db warning:install-uninstalls $(line_of flux.yaml retries)"
    guard 0 lint -f . --fix=keep-rollback
    has "$(cat flux.yaml)" 'retries: 0'
}

@test "a work tree, a clone and what git ignores are neither judged nor edited" {
    put .gitignore $'.worktrees\nwork\nscratch'
    commit
    git worktree add --quiet work/other
    git worktree add --quiet .worktrees/third
    git clone --quiet . apps/clone
    helm_release apps/draft "$RETRIES" | put apps/scratch/draft.yaml
    guard 0 lint -f . --base HEAD
    guard 0 lint -f . --no-build --ignore apps/draft -o json
    same "$(applied)" 'db draft web'
    guard 0 lint -f . --fix -o json
    same "$(applied)" 'db web'
    same "$(git -C work/other status --short; git -C .worktrees/third status --short; git -C apps/clone status --short)" ''
    guard 1 lint -f apps/scratch
    guard 1 lint -f work/other --diff
    git apply <<<"$output"
    guard 0 lint -f work/other
}

@test "a submodule is patched by its path from the top, and is named while it is empty" {
    git init --quiet ../team && helm_release apps/team "$RETRIES" >../team/release.yaml && (cd ../team && commit)
    one_cluster
    git -c protocol.file.allow=always submodule --quiet add ../team apps/team
    commit
    guard 1 lint -f . --diff
    has "$output" '+++ b/apps/team/release.yaml'
    git apply <<<"$output"
    guard 0 lint -f .
    git submodule --quiet deinit --force --all
    chart ../charts/db </dev/null && chart ../charts/web </dev/null
    guard 2 lint -f . --charts ../charts --strict
    has "$output" 'not checked (submodule apps/team): it is empty; run git submodule update --init'
}

@test "a sparse checkout never passes without a file that could matter" {
    put docs/site.yaml 'title: words'
    claim data | put apps/web/claim.yaml
    commit
    local patterns lacking
    while read -r lacking patterns; do
        xargs git sparse-checkout set --no-cone <<<"$patterns"
        guard 2 lint -f .
        has "$stderr" "this sparse checkout lacks $lacking; run git sparse-checkout disable"
    done <<'END'
clusters/prod/apps.yaml /apps
apps/web/claim.yaml /apps /clusters !claim.yaml
END
    guard 2 lint -f clusters -f apps/db/release.yaml --no-build --strict
    has "$output" 'it is a sparse checkout'
    git sparse-checkout set apps clusters
    guard 1 lint -f .
}

@test "annotations and SARIF name files from the top of the repository" {
    local line folder
    line=$(line_of clusters/prod/apps.yaml patch:)
    cd apps
    for folder in . "$PWD" .. "${PWD%/*}"; do
        guard 1 lint -f "$folder" -o github --report sarif=../../sarif
        has "$output" "::warning file=${line/:/,line=},"
        same "$(jq -r '[.. | .uri? // empty | select(test("^(apps|clusters)/") | not)] | length' ../../sarif)" 0
        same "$(jq -r '.runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri' ../../sarif)" "${line%:*}"
    done
    cd ../..
    guard 1 lint -f repository -o github
    has "$output" "::warning file=${line/:/,line=},"
}
