#!/usr/bin/env bats
# lint on a repository, which it builds as Flux does. The flux CLI is the witness.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl flux yq git
    new_repository
}


@test "a root's nested patch reaches every release, and is the one place that is named" {
    put clusters/prod/apps.yaml <<END
$(flux_kustomization apps ./apps)
  patches:
    - target: {kind: Kustomization, labelSelector: "defaults notin (off)"}
      patch: |
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: any}
        spec:
          patches:
            - target: {kind: HelmRelease}
              patch: |
                apiVersion: helm.toolkit.fluxcd.io/v2
                kind: HelmRelease
                metadata: {name: any}
                spec:
                  timeout: 10m
                  install:
                    remediation:
                      retries: 3
END
    local name
    for name in cilium db web cache spared; do
        flux_kustomization $name ./releases/$name "targetNamespace: $name" | put apps/$name.yaml
        helm_release $name | put releases/$name/release.yaml
    done
    yq -i '.metadata.labels.defaults = "off"' apps/spared.yaml
    guard 1 lint -f . -o json
    same_as_flux clusters/prod/apps.yaml
    has "$(policies)" 'db/db uninstall 10m null' 'spared/spared null 5m null'
    guard 1 lint -f .
    local place
    place=$(line_of clusters/prod/apps.yaml 'retries: 3')
    has "$output" "$place: error: cilium/cilium: a failed or slow install removes the CNI" \
        "$place: warning: 4 releases are uninstalled if an install fails or takes over 10m"
    same "$(grep -c 'spec:' <<<"$output")" 1
    guard 1 lint -f . --verbose
    same "$(grep -c '\[install-uninstalls\]' <<<"$output")" 4
}

@test "overlays, components, JSON patches and patch files are followed, each cluster apart" {
    helm_release apps/db "$RETRIES" | put base/db.yaml
    helm_release apps/web | put base/web.yaml
    put base/kustomization.yaml 'resources: [db.yaml, web.yaml]'
    put slow/kustomization.yaml <<'END'
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: HelmRelease, name: web}
    patch: |
      - op: add
        path: /spec/upgrade
        value: {remediation: {retries: 1, strategy: uninstall}}
END
    put stage/kustomization.yaml '{resources: [../base], patches: [{path: no-retries.yaml}]}'
    object helm.toolkit.fluxcd.io/v2 HelmRelease apps/db 'spec: {install: {remediation: {retries: 0}}}' | put stage/no-retries.yaml
    put prod/kustomization.yaml 'resources: [../base]'
    flux_kustomization apps ./stage | put clusters/stage/apps.yaml
    flux_kustomization apps ./prod 'components: [../slow]' | put clusters/prod/apps.yaml
    guard 1 lint -f . -o json
    same_as_flux clusters/prod/apps.yaml clusters/prod
    same_as_flux clusters/stage/apps.yaml clusters/stage
    same "$(places)" "db warning:install-uninstalls $(line_of base/db.yaml remediation)
web warning:upgrade-uninstalls $(line_of slow/kustomization.yaml 'value:')"
    same "$(field '[.findings[].cluster] | unique | join(" ")') $(field '.judged | length')" 'clusters/prod 4'
}

@test "variables come from postBuild, defaults and ConfigMaps, in paths too" {
    object v1 ConfigMap flux-system/settings 'data: {stage: prod, tries: "2"}' | put clusters/prod/settings.yaml
    flux_kustomization roots ./roots 'postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}' | put clusters/prod/roots.yaml
    flux_kustomization apps './apps/${stage}' 'postBuild: {substitute: {wait: 7m}, substituteFrom: [{kind: ConfigMap, name: settings}]}' |
        put roots/apps.yaml
    helm_release apps/db 'timeout: WAIT, install: {remediation: {retries: TRIES}}, upgrade: {remediation: {retries: UP}}' |
        sed 's/WAIT/${wait}/; s/TRIES/${tries}/; s/UP/${upgrades:=1}/' | put apps/prod/db.yaml
    guard 1 lint -f . -o json
    same "$(policies)" 'apps/db uninstall 7m rollback'
    one_cluster 'postBuild: {substitute: {wait: 9m, tries: "0"}}'
    rm -r roots clusters/prod/roots.yaml
    guard 0 lint -f . -o json
    same_as_flux clusters/prod/apps.yaml
    same "$(policies)" 'apps/db null 9m rollback'
}

@test "an unknown variable, a foreign source and a provider's inputs are not checked, and name the flag" {
    one_cluster 'postBuild: {substituteFrom: [{kind: Secret, name: secrets}]}'
    helm_release apps/db 'install: {remediation: {retries: TRIES}}' | sed 's/TRIES/${tries}/' | put apps/db.yaml
    helm_release apps/web | put apps/web.yaml
    flux_kustomization team ./deploy 'sourceRef: {kind: GitRepository, name: team}' | put apps/team.yaml
    object fluxcd.controlplane.io/v1 ResourceSet apps/tenants 'spec: {inputsFrom: [{name: a}]}' | put apps/set.yaml
    helm_release team/app "$RETRIES" | put ../team/deploy/app.yaml
    guard 0 lint -f . -o json
    has "$(unchecked)" 'HelmRelease/db: not checked: its policy depends on ${tries}; add --var tries=VALUE' \
        'Kustomization/team: not checked: GitRepository/team is not this repository; add --source' ResourceSet/tenants
    guard 2 lint -f . --strict
    guard 1 lint -f . --var tries=1 --source team=../team -o json
    same "$(field '[.findings[].name] | sort | join(" ")')" 'app db'
}

@test "an ArtifactGenerator's copies are followed" {
    object source.extensions.fluxcd.io/v1beta1 ArtifactGenerator flux-system/parts "spec: {
        sources: [{alias: here, kind: GitRepository, name: flux-system}],
        artifacts: [{name: apps, copy: [{from: '@here/apps/**', to: '@artifact/live/', exclude: [old.yaml]}]}]}" |
        put clusters/prod/artifacts.yaml
    flux_kustomization apps ./live 'sourceRef: {kind: ExternalArtifact, name: apps}, targetNamespace: moved' | put clusters/prod/apps.yaml
    helm_release db "$RETRIES" | put apps/db.yaml
    helm_release old | put apps/old.yaml
    guard 1 lint -f . -o json
    same "$(field '.judged[] | "\(.namespace)/\(.name) \(.judgedAlone)"')" $'moved/db false\n/old true'
    same "$(places)" "db warning:install-uninstalls $(line_of apps/db.yaml remediation)"
}

@test "the controller's gates are read from its Deployment, a FluxInstance or the chart's values" {
    one_cluster
    helm_release apps/db "$RETRIES" | put apps/db.yaml
    local gate=--feature-gates=DefaultToRetryOnFailure=true text
    local patches="kustomize: {patches: [{target: {name: helm-controller}, patch: '[{op: add, value: $gate}]'}]}"
    for text in "$(object apps/v1 Deployment flux-system/helm-controller "spec: {template: {spec: {containers: [{name: manager, args: [$gate]}]}}}")" \
        "$(object fluxcd.controlplane.io/v1 FluxInstance flux-system/flux "spec: {$patches}")" \
        "$(helm_release flux-system/flux-instance "values: {instance: {$patches}}")"; do
        put apps/flux.yaml "$text"
        guard 0 lint -f .
        put apps/flux.yaml "${text/=true/=false}"
        guard 1 lint -f . --feature-gate DefaultToRetryOnFailure
    done
    rm apps/flux.yaml
    guard 0 lint -f . --feature-gate DefaultToRetryOnFailure
}

@test "a failed build, a missing program and a time limit are exit 2, with the cause" {
    one_cluster
    helm_release apps/db "$RETRIES" | put apps/db.yaml
    put apps/kustomization.yaml 'resources: [db.yaml, gone.yaml]'
    refused 'cannot build Kustomization flux-system/apps: apps/kustomization.yaml:1: gone.yaml is not there' lint -f .
    put apps/kustomization.yaml '{resources: [db.yaml], patches: [{target: {name: db}, patch: "- {op: replace, path: /a/b, value: hunter2}"}]}'
    refused 'cannot build Kustomization flux-system/apps' lint -f .
    lacks "$stderr" hunter2
    rm apps/kustomization.yaml
    KUBECTL_PATH=/nonexistent refused 'install kubectl, or judge each file alone with --no-build' lint -f .
    KUBECTL_PATH=/nonexistent guard 1 lint -f . --no-build
    put ../hanging $'#!/bin/sh\nexec sleep 60' && chmod +x ../hanging
    KUBECTL_PATH=$PWD/../hanging refused 'took over 1s; --timeout changes the limit' lint -f . --timeout 1s
}

@test "one broken Kustomization among many spoils only itself, and never passes" {
    local name
    for name in a b c d e f g h i j; do
        flux_kustomization $name ./apps/$name | put clusters/prod/$name.yaml
        helm_release apps/$name | put apps/$name/release.yaml
    done
    cp apps/e/release.yaml apps/e/twice.yaml
    guard 2 lint -f . -o json
    same "$(field '.judged | length')" 9
    has "$(field .problem)" 'clusters/prod/e.yaml:2: cannot build Kustomization flux-system/e'
    guard 0 lint -f . --ignore flux-system/e
}

@test "what nothing reaches is judged alone, and a patch is no release" {
    one_cluster
    helm_release apps/db | put apps/db.yaml
    helm_release apps/retired "$RETRIES" | put attic/retired.yaml
    object helm.toolkit.fluxcd.io/v2 HelmRelease apps/db "spec: {$RETRIES}" | put attic/patch.yaml
    put README.md words
    guard 1 lint -f .
    has "$output" 'in no cluster (apps/retired)' '2 releases in this folder'
    same "$stderr" ''
}

@test "a stranger's repository runs no plugin, reads nothing outside, reaches no network, and is not written to" {
    one_cluster
    helm_release apps/db | put apps/db.yaml
    helm_release apps/outside | put ../outside.yaml
    ln -s ../../outside.yaml apps/link.txt
    put apps/run $'#!/bin/sh\ntouch '"$BATS_TEST_TMPDIR/ran" && chmod +x apps/run
    put apps/plugin.txt '{apiVersion: example.org/v1, kind: Run, metadata: {name: a, annotations: {config.kubernetes.io/function: "exec: {path: ./run}"}}}'
    local fields message
    while IFS='|' read -r fields message; do
        put apps/kustomization.yaml "{$fields}"
        refused "$message" lint -f .
    done <<'END'
resources: [db.yaml], transformers: [plugin.txt]|needs the kustomize plugin Run, which is never run
resources: [db.yaml], helmCharts: [{name: a}]|kustomize may not run helm
resources: [db.yaml, ../../outside.yaml]|lies outside the repository
resources: [db.yaml, link.txt]|lies outside the repository
resources: [db.yaml], configMapGenerator: [{name: a, files: [link.txt]}]|lies outside the repository
resources: [db.yaml, .]|includes this folder in turn
END
    [ ! -e "$BATS_TEST_TMPDIR/ran" ]
    put apps/kustomization.yaml 'resources: [db.yaml, "http://127.0.0.1:1/more.yaml"]'
    flux_kustomization again ./clusters/prod | put clusters/prod/again.yaml
    commit
    mkdir ../tmp
    TMPDIR=$PWD/../tmp guard 0 lint -f .
    has "$output" 'its remote base http://127.0.0.1:1/more.yaml needs --fetch'
    same "$(git status --short --ignored; ls -A ../tmp)" ''
}

@test ".remguard.yaml holds flags, but none that fetches, and no path outside" {
    one_cluster
    helm_release apps/db "$RETRIES" | put apps/db.yaml
    put .remguard.yaml 'ignore: [apps/d*]'
    guard 0 lint -f .
    guard 0 lint -f apps
    put .remguard.yaml $'strict: true\nfail-on: error'
    guard 2 lint -f .
    guard 0 lint -f . --strict=false
    local text message
    while IFS='|' read -r text message; do
        put .remguard.yaml "$text"
        refused ".remguard.yaml:1: $message" lint -f .
    done <<'END'
fetch: true|fetch can be given only on the command line
report: json=a.json|report can be given only on the command line
typo: 1|typo is no setting of lint
charts: ..|charts: .. lies outside the repository
fail-on: never|--fail-on takes error
END
}

@test "many findings fit on one screen" {
    one_cluster
    local number
    for number in $(seq 60); do
        printf '%s\n' '---' 'apiVersion: helm.toolkit.fluxcd.io/v2' 'kind: HelmRelease' "metadata: {name: app$number}" \
            "spec: {chartRef: {name: app}, timeout: ${number}m, $RETRIES}"
    done | put apps/all.yaml
    guard 1 lint -f .
    [ "$(wc -l <<<"$output")" -le 25 ]
    has "$output" '56 more releases are uninstalled' '60 warnings' '--verbose shows all'
}

@test "each of a kustomization's patches is named for what it sets" {
    one_cluster
    local name
    for name in a b c; do
        helm_release apps/$name | put apps/$name.yaml
        object helm.toolkit.fluxcd.io/v2 HelmRelease apps/$name "spec: {$RETRIES}" | put apps/patch-$name.yaml
    done
    local form
    for form in 'patches: [{path: patch-a.yaml}, {path: patch-b.yaml}, {path: patch-c.yaml, target: {name: c}}]' \
        'patchesStrategicMerge: [patch-a.yaml, patch-b.yaml, patch-c.yaml]'; do
        put apps/kustomization.yaml "{resources: [a.yaml, b.yaml, c.yaml], $form}"
        guard 1 lint -f . -o json
        for name in a b c; do
            has "$(places)" "$name warning:install-uninstalls $(line_of apps/patch-$name.yaml 'retries: 3')"
        done
    done
}

@test "a release in a JSON file is judged only as it is built" {
    one_cluster 'patches: [{target: {kind: HelmRelease}, patch: "- {op: remove, path: /spec/install}"}]'
    helm_release apps/db "$RETRIES" | yq -o json | put apps/db.json
    put apps/kustomization.yaml 'resources: [db.json]'
    guard 0 lint -f . -o json
    same "$(policies)" 'apps/db null 5m null'
}

@test "two Kustomizations of one name are both followed" {
    one_cluster
    flux_kustomization apps ./more "$(patch_of_retries '{kind: HelmRelease}')" | put clusters/prod/more.yaml
    helm_release apps/web | put apps/web.yaml
    helm_release apps/db | put more/db.yaml
    guard 1 lint -f . -o json
    has "$(policies)" 'apps/db uninstall' 'apps/web null'
}

@test "a patch whose target depends on an unknown variable is named as not checked" {
    one_cluster 'postBuild: {substituteFrom: [{kind: Secret, name: secrets}]}'
    flux_kustomization db ./db "$(patch_of_retries '{name: "${app}"}')" | put apps/db.yaml
    helm_release apps/db | put db/db.yaml
    guard 2 lint -f . --strict -o json
    has "$(unchecked)" 'Kustomization/db: not checked: the target of its patch depends on ${app}; add --var app=VALUE'
    guard 1 lint -f . --var app=db
}

@test "a default doesn't hold for a variable that a Secret of the repository sets" {
    one_cluster 'postBuild: {substituteFrom: [{kind: Secret, name: secrets}]}'
    object v1 Secret flux-system/secrets 'stringData: {tries: "3"}' | put clusters/prod/secrets.yaml
    helm_release apps/db 'install: {remediation: {retries: TRIES}}' | sed 's/TRIES/${tries:=0}/' | put apps/db.yaml
    helm_release apps/web 'timeout: WAIT' | sed 's/WAIT/${wait:=7m}/' | put apps/web.yaml
    guard 0 lint -f . -o json
    same "$(policies)" 'apps/web null 7m null'
    has "$(unchecked)" 'HelmRelease/db: not checked: its policy depends on ${tries}'
    guard 1 lint -f . --var tries=3
}

@test "a ConfigMap is waited for though the Kustomization that brings it lacks one too" {
    one_cluster 'postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}'
    flux_kustomization vars ./vars 'postBuild: {substituteFrom: [{kind: ConfigMap, name: absent, optional: true}]}' | put clusters/prod/vars.yaml
    object v1 ConfigMap flux-system/settings 'data: {tries: "3"}' | put vars/settings.yaml
    object v1 ConfigMap apps/dashboard 'data: {}' | put apps/dashboard.yaml
    helm_release apps/db 'install: {remediation: {retries: TRIES}}' | sed 's/TRIES/${tries:=0}/' | put apps/db.yaml
    guard 1 lint -f .
}

@test "a cluster's ConfigMaps count in whichever of its folders they lie" {
    one_cluster 'postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}'
    object v1 ConfigMap flux-system/settings 'data: {tries: "3"}' | put clusters/prod/vars/settings.yaml
    object v1 ConfigMap flux-system/settings 'data: {tries: "0"}' | put clusters/stage/vars/settings.yaml
    helm_release apps/db 'install: {remediation: {retries: TRIES}}' | sed 's/TRIES/${tries:=0}/' | put apps/db.yaml
    guard 1 lint -f .
}

@test "a generator's failure doesn't show its data" {
    one_cluster
    put apps/kustomization.yaml 'secretGenerator: [{name: login, literals: [password=hunter2, user]}]'
    guard 2 lint -f .
    has "$stderr" 'a generator has a literal that is not KEY=VALUE'
    lacks "$output$stderr" hunter2
    printf 'password=hunter2\xe4\n' >apps/latin1.env
    put apps/kustomization.yaml 'secretGenerator: [{name: login, envs: [latin1.env]}]'
    guard 2 lint -f .
    has "$stderr" "a generator has a file that kustomize can't read"
    lacks "$output$stderr" hunter2 '104 117'
}

@test "an add-on that applies the top of its own source is no root of this repository" {
    one_cluster
    helm_release apps/a | put apps/a.yaml
    flux_kustomization addon ./ 'sourceRef: {kind: OCIRepository, name: addon}' | put apps/addon.yaml
    put .pre-commit-config.yaml 'repos: []'
    guard 0 lint -f . -o json
    same "$(field '[.judged[].cluster] | join(" ")')" clusters/prod
    has "$(unchecked)" 'Kustomization/addon: not checked: OCIRepository/addon is not this repository'
}
