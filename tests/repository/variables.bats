#!/usr/bin/env bats
# Variables that take a default, and those that have none.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl yq git
    new_repository
    helm_release apps/db 'timeout: WAIT, install: {remediation: {retries: TRIES}}' |
        sed 's/WAIT/${WAIT:=5m}/; s/TRIES/${RETRIES:=0}/' | put apps/db.yaml
    object v1 ConfigMap flux-system/settings 'data: {A: b}' | put clusters/prod/settings.yaml
}

# variables_from SOURCE...: each is KIND/NAME.
variables_from() {
    local source list=
    for source; do
        list+="{kind: ${source%/*}, name: ${source#*/}},"
    done
    one_cluster "postBuild: {substituteFrom: [$list]}"
}

# guessed [FLAG...]: what is not checked of the release's policy.
guessed() {
    kubectl-remguard lint -f . -o json "$@" | jq -r '[.notChecked[].reason | select(test("policy|path"))] | join(";")'
}

@test "a default counts only where nothing unseen may override it" {
    local reason='not checked: its policy depends on ${RETRIES}; add --var RETRIES=VALUE'
    variables_from ConfigMap/settings
    same "$(guessed)" ''
    variables_from ConfigMap/settings Secret/unseen
    same "$(guessed)" "$reason"
    same "$(guessed --var RETRIES=0)" ''
    object v1 Secret flux-system/unseen 'stringData: {OTHER: a}' | put clusters/prod/secret.yaml
    same "$(guessed)" ''
    object v1 ConfigMap flux-system/settings 'data: {RETRIES: "0"}' | put clusters/prod/settings.yaml
    variables_from ConfigMap/settings ConfigMap/later
    same "$(guessed)" "$reason"
    variables_from ConfigMap/earlier ConfigMap/settings
    same "$(guessed)" ''
    rm -r clusters && put apps/kustomization.yaml 'resources: [db.yaml]'
    same "$(guessed)" "$reason"
}

@test "a guess stays one when a parent hands it on, and in a path" {
    flux_kustomization root ./tree 'postBuild: {substituteFrom: [{kind: ConfigMap, name: unseen}]}' | put clusters/prod/root.yaml
    flux_kustomization apps ./apps 'postBuild: {substitute: {RETRIES: TRIES}}' | sed 's/TRIES$/"${TRIES:=0}"/' | put tree/apps.yaml
    has "$(guessed)" 'its policy depends on ${TRIES}'
    flux_kustomization apps './${FOLDER:=apps}' 'postBuild: {substitute: {RETRIES: "0"}}' | put tree/apps.yaml
    same "$(guessed)" 'not checked: its path depends on ${FOLDER}; add --var FOLDER=VALUE'
}

# controller NAME VERSION [ARGUMENT]
controller() {
    object apps/v1 Deployment "flux-system/$1" \
        "spec: {template: {spec: {containers: [{name: manager, image: 'fluxcd/$1:$2', args: [${3-}]}]}}}" | put apps/flux.yaml
}

@test "a variable with no value fails the build from kustomize-controller 1.9" {
    variables_from ConfigMap/settings
    put apps/job.yaml '{apiVersion: batch/v1, kind: Job, metadata: {name: job}, spec: {a: "$${KEPT} ${UNSET}"}}'
    local reason='${UNSET} in Job/job is not set, which fails the build from kustomize-controller 1.9 on'
    guard 0 lint -f .
    has "$output" "not checked (Kustomization flux-system/apps): $reason"
    controller kustomize-controller v1.8.5
    guard 0 lint -f .
    lacks "$output" UNSET
    guard 2 lint -f . --feature-gate StrictPostBuildSubstitutions
    controller kustomize-controller v1.9.4 --feature-gates=StrictPostBuildSubstitutions=false
    guard 0 lint -f .
    controller helm-controller v1.6.0
    guard 2 lint -f .
    controller kustomize-controller v1.9.4
    guard 2 lint -f .
    has "$stderr" "clusters/prod/apps.yaml:2: cannot build Kustomization flux-system/apps: $reason"
    guard 0 lint -f . --var UNSET=
    guard 0 lint -f . --ignore flux-system/apps
    variables_from ConfigMap/settings Secret/unseen
    guard 0 lint -f .
    variables_from ConfigMap/settings
    yq -i '.metadata.annotations."kustomize.toolkit.fluxcd.io/substitute" = "disabled"' apps/job.yaml
    guard 0 lint -f .
    put apps/job.yaml '{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {password: "a${hunter2}"}}'
    guard 2 lint -f .
    has "$stderr" 'a variable in Secret/a is not set'
}
