#!/usr/bin/env bats
# What protect prints, and what lint says of a repository that has it.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl helm yq git flux
    new_repository
}

@test "the output is stable, valid for any name, and guarded from Flux" {
    guard 0 protect -n no -n 1e3 -n 007 -n no
    same "$output" "$(kubectl-remguard protect -n 007 1e3 no)"
    same "$(yq -N '.spec.matchResources.namespaceSelector.matchLabels[] | tag' <<<"$output" | sort | uniq -c | xargs)" '6 !!str'
    same "$(yq -N '.metadata.annotations["kustomize.toolkit.fluxcd.io/prune"]' <<<"$output" | uniq -c | xargs)" '8 disabled'
    same "$(diff <(echo "$output") <(kubectl-remguard protect -n 007 1e3 no shop) | grep -c '^<')" 0
    same "$(flux envsubst --strict <<<"$output")" "$output"
}

@test "misuse, and a name that could break out of its place, print nothing" {
    refused 'either -n NAMESPACE... or -A' protect
    refused 'either -n NAMESPACE... or -A' protect -A -n a
    refused 'either -n NAMESPACE... or -A' protect -A shop
    refused 'is not the name of a namespace' protect -n 'a"b'
    refused 'is not the name of a namespace' protect -n a,b
    refused '--holds-data takes GROUP' protect -A --holds-data "a') || true || ('"
    refused '--harmless takes GROUP' protect -A --harmless $'a\nb'
    refused '--operator takes a service account' protect -A --operator manager
}

@test "the kinds of the repository's settings are added" {
    echo 'holds-data: [ledger.example.com/Ledger]' >.remguardrc
    mkdir clusters && cd clusters
    guard 0 protect -A
    has "$output" 'remguard/holds-data: "ledger.example.com/Ledger"'
}

@test "lint says that a deletion is refused and what is then stuck, and it is still a finding" {
    bootstrap clusters/prod
    one_cluster
    flux_kustomization policies ./policies | put clusters/prod/policies.yaml
    object v1 ConfigMap shop/settings '' | put apps/settings.yaml
    object v1 ConfigMap shop/other '' | put policies/settings.yaml
    object v1 PersistentVolumeClaim shop/data '' | put apps/data.yaml
    object v1 PersistentVolumeClaim depot/data '' | put apps/depot.yaml
    commit
    # A policy that comes with the deletion comes too late.
    kubectl-remguard protect -n shop | put policies/protect.yaml
    mv apps/data.yaml .git/
    merging 1
    same "$(field '.deletions[].refused')" false
    mv .git/data.yaml apps/
    commit
    rm apps/data.yaml apps/depot.yaml
    merging 1
    same "$(field '.deletions[] | "\(.namespace) \(.refused)"' | sort | xargs)" 'depot false shop true'
    has "$(field '.findings[].message')" 'refuses to delete PersistentVolumeClaim/shop/data, but not the rest' \
        'Kustomization/flux-system/apps then keeps failing'
    echo '{apiVersion: v1, kind: Namespace, metadata: {name: shop, annotations: {remguard/allow-delete: closed}}}' | put policies/shop.yaml
    merging 1
    same "$(field '[.deletions[].refused] | unique[]')" false
}
