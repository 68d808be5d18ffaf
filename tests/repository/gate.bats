#!/usr/bin/env bats
# lint --base as a gate: what it can't see, what is none of its business, and what the author accepts.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl helm yq git jq
    new_repository
    bootstrap clusters/prod
    one_cluster
    flux_kustomization other ./other | put clusters/prod/other.yaml
    object v1 ConfigMap other/settings '' | put other/settings.yaml
    object source.toolkit.fluxcd.io/v1 HelmRepository shop/charts 'spec: {url: "http://127.0.0.1:1"}' | put apps/source.yaml
    helm_release shop/remote 'values: {persistence: {enabled: true}}' | put apps/remote.yaml
    { echo '{{ if not .Values.bare }}' && claim files && echo '{{ end }}'; } | chart charts/store
    store
    claim data 'namespace: shop' | put apps/data.yaml
    commit
}

store() {
    helm_release shop/store "$(chart_at charts/store), ${1-}" | put apps/store.yaml
}

# encrypted NAME KEY CIPHERTEXT
encrypted() {
    object v1 Secret "$1" "stringData: {$2: 'ENC[AES256_GCM,data:$3]'}, sops: {mac: $3}"
}

# unseen TEXT...: exit status 2 for that reason, which --allow-unchecked accepts.
unseen() {
    merging 0 --allow-unchecked
    merging 2
    has "$(field '.notChecked[] | select(.changed) | "\(.kind)/\(.name): \(.reason)"')" "$@"
}

@test "the values or the version of a chart that is not at hand" {
    sed -i 's/enabled: true/enabled: false/' apps/remote.yaml
    unseen 'HelmRelease/remote: not checked: its values change' 'add --fetch'
    guard 2 lint -f . --base HEAD -o github
    same "$(grep -c '^::error file=apps/remote.yaml,' <<<"$output") $(wc -l <<<"$output")" '1 3'
    git checkout --quiet .
    yq -i '.spec.chart.spec.version = "2.0.0"' apps/remote.yaml
    unseen 'its chart changes'
    merging 2 --chart remote=charts/store
    has "$(unchecked)" 'one folder stands for both versions'
    git checkout --quiet .
    yq -i '.spec.interval = "5m"' apps/remote.yaml
    helm_release shop/new | put apps/new.yaml
    merging 0
}

@test "a release that goes with a chart that is not at hand never passes unasked" {
    rm apps/remote.yaml
    merging 1
    merging 2 --fail-on error
    merging 0 --accept HelmRelease/shop/remote
}

@test "a chart that no longer renders" {
    echo '{{ fail "no" }}' >>charts/store/templates/all.yaml
    sed -i s/1.0.0/1.0.1/ charts/store/Chart.yaml
    unseen 'HelmRelease/store' 'fails to render'
}

@test "encrypted values that are edited or removed, but not a bump under the same ones" {
    encrypted shop/values values.yaml one | put apps/secret.yaml
    store 'valuesFrom: [{kind: Secret, name: values}]'
    commit
    encrypted shop/values values.yaml two | put apps/secret.yaml
    unseen 'its values in Secret/values change'
    git checkout --quiet . && store
    unseen 'its values in Secret/values change'
    git checkout --quiet .
    store 'valuesFrom: [{kind: Secret, name: values}], values: {image: two}'
    object v1 ConfigMap settings '' | put charts/store/templates/settings.yaml
    sed -i s/1.0.0/1.0.1/ charts/store/Chart.yaml
    merging 0
    sed -i s/bare/plain/ charts/store/templates/all.yaml
    unseen 'templates/all.yaml may hold data'
}

@test "a value that may drop or rename a claim which only unknown values turn on" {
    printf '%s\n' '{{ if .Values.persist }}' 'apiVersion: v1' 'kind: PersistentVolumeClaim' 'metadata:' '  name: {{ .Values.claim }}' \
        '  labels: {image: {{ .Values.image }} }' '{{ end }}' | chart charts/store
    sed -i s/1.0.0/1.0.1/ charts/store/Chart.yaml
    local unknown='valuesFrom: [{kind: Secret, name: values}]'
    store "$unknown, values: {claim: a}"
    commit
    store "$unknown, values: {claim: a, image: two}"
    merging 0
    store "$unknown, values: {claim: a, persist: true}"
    merging 0
    store "$unknown, values: {claim: a, persist: false}"
    unseen 'its values change, and templates/all.yaml may hold data'
    store "$unknown, values: {claim: b}"
    unseen 'its values change, and templates/all.yaml may hold data'
}

@test "a Secret's variable that names a claim, but not another variable of that Secret" {
    one_cluster 'postBuild: {substituteFrom: [{kind: Secret, name: names}]}'
    encrypted flux-system/names APP one | put other/secret.yaml
    # shellcheck disable=SC2016
    claim '${APP}' 'namespace: shop' | put apps/named.yaml
    commit
    yq -i '.stringData.OTHER = "ENC[AES256_GCM,data:new]"' other/secret.yaml
    merging 0
    encrypted flux-system/names APP two | put other/secret.yaml
    unseen 'Kustomization/apps' 'a variable of a Secret or of a chart changes'
}

@test "another repository's revision is not checked, until --source gives its clone" {
    git init --quiet ../team
    (cd ../team && claim old 'namespace: team' | put app/claim.yaml && commit && git tag v1 &&
        claim new 'namespace: team' | put app/claim.yaml && commit && git tag v2)
    {
        object source.toolkit.fluxcd.io/v1 GitRepository flux-system/team 'spec: {url: "https://example.invalid/team", ref: {tag: v1}}'
        flux_kustomization team ./app 'sourceRef: {kind: GitRepository, name: team}'
    } | put clusters/prod/team.yaml
    commit
    sed -i 's/interval: 1h/interval: 2h/' clusters/prod/team.yaml
    merging 0
    sed -i 's/tag: v1/tag: v2/' clusters/prod/team.yaml
    unseen 'Kustomization/team: not checked: its source changes' 'add --source'
    merging 1 --source team=../team
    same "$(field '.deletions[] | "\(.name) \(.file)"')" 'old ../team/app/claim.yaml'
    sed -i 's/tag: v2/tag: v3/' clusters/prod/team.yaml
    merging 2 --source team=../team --accept '*'
}

@test "a submodule's commit, and a remote base" {
    git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),vendor"
    put .gitmodules $'[submodule "vendor"]\n\tpath = vendor\n\turl = ../none'
    mkdir vendor
    put other/kustomization.yaml 'resources: [settings.yaml, "https://127.0.0.1:1/v1.yaml"]'
    commit
    merging 0
    sed -i s/v1.yaml/v2.yaml/ other/kustomization.yaml
    unseen 'its remote base' 'add --fetch'
    git checkout --quiet other && echo 'namespace: moved' >>other/kustomization.yaml
    unseen 'its remote base' 'add --fetch'
    git checkout --quiet other && object v1 ConfigMap other/settings 'data: {a: b}' | put other/settings.yaml
    merging 0
    git checkout --quiet other
    git update-index --cacheinfo "160000,$(git rev-parse HEAD),vendor"
    unseen 'submodule/vendor'
}

@test "a submodule whose work tree is not at the branch's commit" {
    git init --quiet ../vendor
    (cd ../vendor && claim old 'namespace: team' | put claim.yaml && commit && rm claim.yaml && commit)
    git -c protocol.file.allow=always submodule --quiet add "$(realpath ../vendor)" other/vendor
    git -C other/vendor checkout --quiet HEAD^ && commit
    git -C other/vendor checkout --quiet - && commit
    git -C other/vendor checkout --quiet HEAD^
    guard 2 lint -f . --base HEAD^
    has "$output" 'its work tree is at another; run git submodule update'
}

@test "a chart's file of values, wherever it is and whatever its name, ships with the next version" {
    put settings/prod.values 'bare: false'
    helm_release shop/store "$(chart_at charts/store 'valuesFiles: [./settings/prod.values]')" | put apps/store.yaml
    commit
    put settings/prod.values 'bare: true'
    merging 1
    same "$(field '.deletions[] | "\(.name) \(.certain)"')" 'files false'
}

@test "a folder that the change removes is named" {
    rm -r other
    refused "other doesn't exist" lint -f other --base HEAD
}

@test "a file that only an unbuilt Kustomization may apply" {
    flux_kustomization inner ./inner | put charts/store/templates/inner.yaml
    claim inner 'namespace: shop' | put inner/claim.yaml
    commit
    echo hello >README.md
    merging 0
    rm inner/claim.yaml
    unseen 'file/inner/claim.yaml' HelmRelease/shop/store
    git checkout --quiet .
    bootstrap clusters/stage
    flux_kustomization inner ./inner 'prune: false' | put clusters/stage/inner.yaml
    commit
    claim renamed 'namespace: shop' | put inner/claim.yaml
    unseen 'file/inner/claim.yaml' Kustomization/flux-system/inner
}

@test "what the change doesn't touch is no part of the report, even if it is broken" {
    put other/kustomization.yaml 'resources: [missing.yaml]'
    put junk/release.yaml 'kind: HelmRelease: helm.toolkit.fluxcd.io/v2'
    ln -s nowhere junk/LICENSE
    flux_kustomization team ./app 'sourceRef: {kind: GitRepository, name: team}' | put clusters/prod/team.yaml
    commit
    object v1 ConfigMap shop/new '' | put apps/new.yaml
    local flag
    for flag in --strict --full; do
        guard 0 lint -f . --base HEAD $flag
        same "$output$stderr" 'This change: 0 errors, 0 warnings, 0 notes since HEAD.'
    done
    put other/kustomization.yaml 'resources: [still-missing.yaml]'
    unseen 'Kustomization/other' still-missing.yaml
}

@test "a repair is compared with the last commit that built, and is not blamed for what is past" {
    claim past 'namespace: other' | put other/past.yaml
    commit
    local built
    built=$(git rev-parse --short=12 HEAD)
    put apps/kustomization.yaml 'resources: [missing.yaml]'
    commit
    rm other/past.yaml
    commit
    put apps/kustomization.yaml 'resources: [source.yaml, remote.yaml, store.yaml]'
    merging 1
    same "$(field '.deletions[].name')" data
    has "$(field '.remarks[]')" "compared with $built"
    rm apps/kustomization.yaml
    merging 0
    git clone --quiet --depth 2 "file://$PWD" ../shallow && cd ../shallow && rm apps/kustomization.yaml
    unseen 'git fetch --unshallow'
}

@test "what the change silences by its settings or by an annotation is shown" {
    rm apps/data.yaml
    put .remguardrc 'disable: [change-deletes-data]'
    guard 0 lint -f . --base HEAD
    has "$output" 'the change edits .remguardrc, which silences 1 finding' 'silenced error: PersistentVolumeClaim/shop/data'
    guard 0 lint -f . --base HEAD -o markdown
    has "$output" 'Silenced by this change (1)'
    put .remguardrc 'fail-on: error'
    guard 1 lint -f . --base HEAD
    has "$output" 'and changes what fails the run'
    put .remguardrc '{}'
    git checkout --quiet . && commit
    store 'values: {bare: true}'
    yq -i '.metadata.annotations."remguard/ignore" = "change-uninstalls: fine"' apps/store.yaml
    merging 0
    same "$(field '.silencedByChange[] | "\(.rule) \(.deletes[])"')" 'change-uninstalls PersistentVolumeClaim/shop/files'
    has "$(field '.remarks[]')" 'the annotation remguard/ignore of shop/store'
}

@test "the printed command accepts the loss for this branch alone, and the loss is still shown" {
    claim "it's[1]\$(touch hacked)" 'namespace: shop' | put apps/odd.yaml
    commit
    git checkout --quiet -b topic
    git rm --quiet apps/data.yaml apps/odd.yaml apps/store.yaml
    commit
    guard 1 lint -f . --base main
    sh -c "$(sed -n 's/^To delete it on purpose: //p' <<<"$output")"
    [ ! -e hacked ]
    guard 0 lint -f . --base main --accept Secret/shop/typo
    has "$output" 'accepted: merging this deletes 2 volumes' 'PersistentVolumeClaim/shop/files (accepted)' \
        'Secret/shop/typo is accepted, but the change deletes nothing of that name'
    git checkout --quiet main && git merge --quiet topic
    claim data 'namespace: shop' | put apps/data.yaml
    commit
    rm apps/data.yaml
    merging 1
    git mv .remguard-accept-* .remguard-accept-old
    merging 1
}

@test "the printed command names each object, however many go, and survives each way to merge" {
    for name in {1..9}; do claim "old$name" 'namespace: shop'; done | put apps/old.yaml
    commit
    git checkout --quiet -b topic
    git rm --quiet apps/old.yaml
    commit
    guard 1 lint -f . --base main
    sh -c "$(sed -n 's/^To delete it on purpose: //p' <<<"$output")"
    local way
    for way in 'merge --no-ff --no-edit topic' 'merge --squash topic' 'cherry-pick main..topic'; do
        git checkout --quiet --detach main
        # shellcheck disable=SC2086
        git $way && commit
        guard 0 lint -f . --base main --no-merge
    done
    rm apps/data.yaml
    guard 1 lint -f . --base main
}

@test "before a commit, the printed command stages the acceptance" {
    git rm --quiet apps/data.yaml
    guard 1 lint -f . --base HEAD --staged
    sh -c "$(sed -n 's/^To delete it on purpose: //p' <<<"$output")"
    guard 0 lint -f . --base HEAD --staged
    has "$output" 'accepted: merging this deletes a volume'
}

@test "to accept a release accepts none of its claims" {
    rm apps/store.yaml
    merging 1 --accept HelmRelease/shop/store
    merging 0 --accept PersistentVolumeClaim/shop/files
    same "$(field '.findings[] | "\(.rule) \(.severity)"')" 'change-uninstalls note'
}

@test "a base that is ahead, or that Flux doesn't follow, is said" {
    bootstrap clusters/prod 'ref: {branch: main}'
    commit
    git branch develop
    commit
    git checkout --quiet -b topic develop
    guard 0 lint -f . --base main
    has "$output" 'main has 1 commit that this branch lacks'
    guard 0 lint -f . --base develop
    has "$output" 'Flux follows main, so a merge into develop deletes nothing yet'
}

@test "Markdown has the loss first, in one row for all clusters, and the rest folded" {
    bootstrap clusters/stage
    cp clusters/prod/apps.yaml clusters/stage/
    commit
    rm apps/data.yaml
    guard 1 lint -f . --base HEAD -o markdown --report gitlab=../quality.json
    same "$(head -n 7 <<<"$output")" <<'END'
### remguard lint

**Merging this deletes a volume in 2 clusters.**

| Deleted | Why | Where |
|---|---|---|
| **PersistentVolumeClaim/shop/data** | It is removed, renamed or left out, and Kustomization flux-system/apps prunes. | clusters/prod and clusters/stage |
END
    has "$output" '<details><summary>Findings (1)</summary>' '<pre>f=.remguard-accept'
    same "$(jq -r '.[0] | "\(.check_name) \(.severity) \(.location.path):\(.location.lines.begin) \(.fingerprint | length)"' ../quality.json)" \
        'change-deletes-data critical apps/data.yaml:2 64'
    has "$(jq -r '.[1:][].description' ../quality.json)" .remguard-accept
}

@test "only what the change reaches is built and rendered" {
    local name
    for name in one two three; do
        flux_kustomization $name ./$name | put clusters/prod/$name.yaml
        helm_release shop/$name "$(chart_at charts/store)" | put $name/release.yaml
    done
    helm_release shop/sibling "$(chart_at charts/store)" | put one/sibling.yaml
    commit
    yq -i '.spec.values.image = "new"' one/release.yaml
    counting helm && counting kubectl
    merging 0
    same "$(runs_of kubectl) $(runs_of helm) $(field '.judged[].name')" '3 2 one'
}

@test "a new app may have the usual policy, unless that loses its data, and one in no cluster has no findings" {
    one_cluster "$(patch_of_retries '{kind: HelmRelease}')"
    commit
    helm_release shop/new | put apps/new.yaml
    helm_release shop/draft "$RETRIES" | put drafts/draft.yaml
    merging 0
    helm_release shop/new 'upgrade: {remediation: {retries: 3, strategy: uninstall}}' | put apps/new.yaml
    merging 1
    same "$(field '.findings[].rule')" upgrade-uninstalls
    helm_release shop/new "$(chart_at charts/store)" | put apps/new.yaml
    merging 1
    same "$(field '.findings[].rule')" teardown-destroys-data
}

@test "Markdown gives its advice once, and says how to go on from a gap" {
    claim more 'namespace: other' | put other/more.yaml
    commit
    rm apps/data.yaml other/more.yaml
    guard 1 lint -f . --base HEAD -o markdown
    same "$(grep -c '^To keep the data' <<<"$output")" 1
    git checkout --quiet . && sed -i 's/enabled: true/enabled: false/' apps/remote.yaml
    guard 2 lint -f . --base HEAD -o markdown
    has "$output" 'To go on, take the step' --allow-unchecked
}

@test "Markdown's one advice says which objects need the guard, and a broken build how to go on" {
    stateful_set shop/one 'persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}' | put apps/one.yaml
    stateful_set other/two 'persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}' | put other/two.yaml
    commit
    rm apps/one.yaml other/two.yaml
    guard 1 lint -f . --base HEAD -o markdown
    same "$(grep -c '^To keep the data.* on each StatefulSet that goes,' <<<"$output")" 1
    put apps/bad.yaml 'a: ['
    guard 2 lint -f . --base HEAD --report markdown=../report.md
    has "$(cat ../report.md)" 'To go on, repair' apps/bad.yaml
    git checkout --quiet .
    guard 2 lint -f . --base HEAD --report markdown=../report.md
    has "$(cat ../report.md)" 'Could not look' 'To go on, repair'
}

@test "Remguard-Unchecked passes the one gap that it names, for its own branch" {
    helm_release shop/second 'values: {persistence: {enabled: true}}' | put apps/second.yaml
    commit
    sed -i 's/enabled: true/enabled: false/' apps/remote.yaml apps/second.yaml
    git commit --quiet --all --message $'Change both\n\nRemguard-Unchecked: HelmRelease/shop/remote\nRemguard-Accept: HelmRelease/shop/second'
    guard 2 lint -f . --base HEAD^
    has "$output" 'HelmRelease/shop/remote passes unchecked' "'Remguard-Unchecked: HelmRelease/shop/second' >>"
    eval "$(sed -n 's/.*this once: //p' <<<"$output")"
    guard 0 lint -f . --base HEAD~2 -o markdown
    has "$output" 'It could not be checked'
    guard 2 lint -f . --base HEAD~2 --strict
    sed -i 's/enabled: false/enabled: true/' apps/second.yaml
    merging 2
}
