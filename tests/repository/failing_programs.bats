#!/usr/bin/env bats
# lint --base never passes because git, kubectl or helm failed.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl helm yq git jq python3
    new_repository
    bootstrap clusters/prod "${SOURCE-}"
    one_cluster
    claim '{{ .Values.name }}' | chart charts/store
    put apps/values.txt 'name: one'
    put apps/kustomization.yaml '{namespace: shop, resources: [store.yaml], generatorOptions: {disableNameSuffixHash: true},
        configMapGenerator: [{name: values, files: [values.yaml=values.txt]}]}'
    helm_release store "$(chart_at charts/store), valuesFrom: [{kind: ConfigMap, name: values}]" | put apps/store.yaml
    helm_release shop/unread | put junk/unread.yaml
    commit
}

# never_passes SEED FLAG...
never_passes() {
    run -0 "$ROOT/tests/support/failing_calls.py" "$1" "$REMGUARD" lint -f . --allow-unchecked "${@:2}"
    has "$output" "faults don't pass, in git helm kubectl"
}

@test "each call fails in turn, for a branch that is behind and changes a file of values" {
    git branch topic && commit && git checkout --quiet topic
    put apps/values.txt 'name: two'
    never_passes 1 --base main
}

@test "each call fails in turn, for a range that moves to a chart with another claim" {
    bootstrap clusters/prod 'ref: {semver: 1.x}'
    commit && git tag v1.0.0
    claim renamed | chart charts/store
    commit && git tag v2.0.0
    bootstrap clusters/prod 'ref: {semver: 2.x}'
    never_passes 2 --base HEAD
}

# failing PROGRAM SCRIPT: the script runs before each call of the real program.
failing() {
    put "../failing/$1" "#!/bin/sh"$'\n'"$2; exec '$(command -v "$1")' \"\$@\""
    chmod +x "../failing/$1"
    PATH=$(realpath ../failing):$PATH
}

@test "a program that is killed is named, and --allow-unchecked doesn't pass that" {
    put apps/values.txt 'name: two'
    # shellcheck disable=SC2016
    failing kubectl 'kill -KILL $$'
    guard 2 lint -f . --base HEAD --allow-unchecked -o markdown
    has "$stderr" 'kubectl failed: it was killed by signal 9'
    lacks "$output" 'deletes no data'
}

@test "a helm that fails once is tried again" {
    put apps/values.txt 'name: two'
    # shellcheck disable=SC2016
    failing helm 'if [ "$1" = template ] && mkdir "$0.failed" 2>/dev/null; then echo "Error: busy" >&2; exit 1; fi'
    guard 1 lint -f . --base HEAD
    has "$output" PersistentVolumeClaim/shop/one
}
