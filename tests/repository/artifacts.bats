#!/usr/bin/env bats
# Which of the files on disk Flux gets: those of source-controller's artifact.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl helm yq git
    new_repository
    bootstrap clusters/prod
    one_cluster
    local name
    for name in a b deep/c deep/er/d; do
        helm_release "apps/${name##*/}" | put apps/$name.yaml
    done
}

@test "patterns hide what they hide from source-controller" {
    local patterns expected
    while IFS='|' read -r patterns expected; do
        printf '%b' "$patterns" >.sourceignore
        guard 0 lint -f . -o json
        same "$patterns: $(applied)" "$patterns: $expected"
    done <<'END'
a.yaml  \n|b c d
a.yaml\r\n# b.yaml\r\n|b c d
a.yaml/|a b c d
deep/|a b
/deep|a b c d
apps/deep/*\n!d.yaml|a b d
apps/**/er|a b c
/*\n!/clusters\n!/apps/deep/er/d.yaml|d
END
    rm .sourceignore
    put apps/deep/.sourceignore /c.yaml
    bootstrap clusters/prod 'ignore: b.yaml'
    guard 0 lint -f . -o json
    same "$(applied)" 'a d'
}

@test "a path that is hidden whole fails the build, and so does a hidden file that is listed" {
    commit
    put .sourceignore 'apps/*'
    guard 0 lint -f . -o json
    same "$(applied)" ''
    put .sourceignore apps/
    guard 2 lint -f . --base HEAD
    has "$stderr" 'cannot build Kustomization flux-system/apps: its path ./apps is hidden from Flux by .sourceignore'
    lacks "$output" change-uninstalls
    put .sourceignore b.yaml
    put apps/kustomization.yaml 'resources: [a.yaml, b.yaml]'
    guard 2 lint -f .
    has "$stderr" 'apps/kustomization.yaml:1: b.yaml is hidden from Flux'
    put .sourceignore kustomization.yaml
    guard 0 lint -f . -o json
    same "$(applied)" 'a b c d'
    rm .sourceignore
    bootstrap clusters/prod 'sparseCheckout: [clusters]'
    guard 2 lint -f .
    has "$stderr" "its path ./apps is left out by its source's sparseCheckout"
}

@test "the default patterns hold only while the source has none of its own" {
    helm_release apps/e | put apps/.github/e.yaml
    guard 0 lint -f . -o json
    same "$(applied)" 'a b c d'
    put docs/.sourceignore old
    guard 0 lint -f . -o json
    same "$(applied)" 'a b c d e'
}

@test "Flux drops symbolic links, which kustomize by itself follows" {
    helm_release apps/e "$RETRIES" | put shared/e.yaml
    ln -s ../shared/e.yaml apps/e.yaml
    ln -s ../shared apps/linked
    guard 1 lint -f . -o json
    same "$(applied)" 'a b c d'
    local entry
    for entry in e.yaml linked/e.yaml; do
        put apps/kustomization.yaml "resources: [$entry]"
        guard 2 lint -f .
        has "$stderr" "$entry is or lies behind a symbolic link, which Flux drops"
    done
    rm -r clusters
    guard 1 lint -f . -o json
    same "$(applied)" e
}

@test "a chart loses the files that its source hides, and its links" {
    claim data | chart charts/db
    helm_release apps/a "$(chart_at charts/db), $RETRIES" | put apps/a.yaml
    guard 1 lint -f . --fail-on error
    put .sourceignore all.yaml
    guard 0 lint -f .
    guard 1 lint -f . --chart a=charts/db
    put .sourceignore charts
    guard 1 lint -f .
    has "$output" 'its chart charts/db is hidden from Flux'
    rm .sourceignore
    mv charts/db/templates/all.yaml claim.txt && ln -s ../../../claim.txt charts/db/templates/all.yaml
    guard 0 lint -f .
}

@test "a file of settings that would break Flux's build is reported, with both cures" {
    rm -r clusters
    bootstrap .
    put .github/ci.yaml 'on: push'
    put .remguard.yaml 'disable: install-uninstalls'
    helm_release apps/a "$RETRIES" | put apps/a.yaml
    guard 2 lint -f .
    has "$stderr" 'Flux takes .remguard.yaml for a manifest, and fails on it; rename it to .remguardrc' \
        'add the line .remguard.yaml to .sourceignore, with .github/'
    put .sourceignore $'.remguard.yaml\n.github/'
    guard 0 lint -f .
    rm .sourceignore && commit && mv .remguard.yaml .remguardrc
    guard 0 lint -f .
    guard 0 lint -f . --base HEAD
}

@test "settings are read under each name and from each document, but not from two files" {
    helm_release apps/a "$RETRIES" | put apps/a.yaml
    put .remguard.yml $'verbose: true\n---\nignore: [apps/a]'
    guard 0 lint -f .
    put .remguardrc 'strict: true'
    refused '.remguardrc and .remguard.yml hold' lint -f .
}
