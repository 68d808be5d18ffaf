#!/usr/bin/env bats
# lint --base judges what git would merge or commit, whatever else the clone and the work tree hold.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl helm yq git jq
    new_repository
    bootstrap clusters/prod
    one_cluster
    flux_kustomization other ./other | put clusters/prod/other.yaml
    object v1 ConfigMap other/settings 'data: {a: b}' | put other/settings.yaml
    claim data 'namespace: shop' | put apps/data.yaml
    claim files | chart charts/store
    helm_release shop/store "$(chart_at charts/store 'reconcileStrategy: Revision')" | put apps/store.yaml
    put README.md hello
    commit
}

# loses NAME FLAG...
loses() {
    guard 1 lint -f . -o json "${@:2}"
    same "$(field '.deletions[] | select(.kind == "PersistentVolumeClaim") | "\(.name) \(.file)"')" "$1"
}

on_main() {
    git checkout --quiet main && "$@" && commit && git checkout --quiet topic
}

@test "a branch removes a Kustomization to which main has since added a claim" {
    git checkout --quiet -b topic
    git rm --quiet clusters/prod/other.yaml && commit
    guard 0 lint -f . --base main
    on_main put other/late.yaml "$(claim late 'namespace: shop')"
    touch -d yesterday apps/data.yaml
    local before
    before=$(find .git -type f -exec cksum {} + | sort)
    loses 'late other/late.yaml' --base main
    guard 0 lint -f . --base HEAD
    merging 0 --base main --accept '*'
    has "$(field '.remarks[]')" 'main has 1 commit that this branch lacks'
    same "$(find .git -type f -exec cksum {} + | sort)" "$before"
    guard 1 lint -f . --base main -o sarif
    guard 1 lint -f . --base main --fix
    refused 'apps/data.yaml' lint -f . --base main --report json=apps/data.yaml
}

@test "what main has added or removed since is not laid to the branch" {
    git checkout --quiet -b topic
    put README.md changed && commit
    on_main put apps/data.yaml "$(claim renamed 'namespace: shop')"
    guard 0 lint -f . --base main
    loses 'renamed apps/data.yaml' --base main --no-merge
    rm charts/store/templates/all.yaml
    loses 'files apps/store.yaml' --base main
}

@test "a conflict is a gap only in a file that is read" {
    git checkout --quiet -b topic
    put README.md ours && commit
    on_main put README.md theirs
    guard 0 lint -f . --base main
    sed -i 's/a: b/a: ours/' other/settings.yaml && commit
    on_main sed -i 's/a: b/a: theirs/' other/settings.yaml
    guard 2 lint -f . --base main
    has "$output" other/settings.yaml 'conflicts with main'
}

@test "a deleted file that stays in the work tree is gone" {
    git checkout --quiet -b topic
    git rm --quiet --cached apps/data.yaml
    loses 'data apps/data.yaml' --base HEAD
    git commit --quiet -m remove
    loses 'data apps/data.yaml' --base main
    echo data.yaml >.gitignore
    loses 'data apps/data.yaml' --base main
}

@test "--staged leaves out what is not added" {
    mv apps/data.yaml apps/moved.yaml
    git add --update
    guard 0 lint -f . --base HEAD
    loses 'data apps/data.yaml' --base HEAD --staged
    git reset --quiet && rm apps/moved.yaml
    guard 0 lint -f . --base HEAD --staged
}

@test "no tag or stale branch stands in for the branch of its name" {
    bootstrap clusters/prod 'ref: {branch: main}' && commit
    git tag main && git tag origin/main
    claim late 'namespace: shop' | put apps/late.yaml
    commit
    git update-ref refs/remotes/origin/main HEAD
    git checkout --quiet -b topic
    git rm --quiet apps/late.yaml && commit
    loses 'late apps/late.yaml' --base main
    git branch origin/main refs/tags/main
    loses 'late apps/late.yaml' --base origin/main
    git branch copy refs/heads/main
    loses 'late apps/late.yaml' --base copy
    git remote add origin ../none && git branch --track base refs/remotes/origin/main
    loses 'late apps/late.yaml' --base base
}

@test "a partial clone is named, and works with --fetch" {
    git rm --quiet apps/data.yaml && commit
    git config uploadpack.allowFilter true
    git clone --quiet --filter=blob:none "file://$PWD" ../partial && cd ../partial
    refused 'this is a partial clone' lint -f . --base HEAD^
    loses 'data apps/data.yaml' --base HEAD^ --fetch
}

@test "files in Git LFS are read from the clone, or are named" {
    require git-lfs
    git lfs install --local && git lfs track apps/data.yaml
    git add --renormalize . && commit
    guard 0 lint -f . --base HEAD --full
    rm apps/data.yaml
    loses 'data apps/data.yaml' --base HEAD
    rm -r .git/lfs/objects
    guard 2 lint -f . --base HEAD --accept '*'
    has "$output" 'apps/data.yaml is a pointer of Git LFS'
}

@test "TMPDIR may have a comma" {
    mkdir '../a,"b'
    rm charts/store/templates/all.yaml
    TMPDIR=$(realpath '../a,"b') loses 'files apps/store.yaml' --base HEAD
}

@test "an edit in the second of the last commit is seen" {
    git branch topic && commit && git checkout --quiet topic
    git config core.trustctime false
    touch -d '1 hour ago' ../then && touch -r ../then apps/data.yaml
    git add --all
    sed s/data\"/dato\"/ apps/data.yaml >../edited && cat ../edited >apps/data.yaml
    touch -r ../then apps/data.yaml .git/index
    loses 'data apps/data.yaml' --base main
}
