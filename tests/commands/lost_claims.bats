#!/usr/bin/env bats
# lint and explain, held to the volume claims that a real controller deleted or left standing.

load ../support/helpers

LOSSES=$RECORDINGS/v1.5.5

# lint_recording STATUS NAME [FLAG...]
lint_recording() {
    guard "$1" lint -f "$LOSSES/$2/helmreleases.json" -f "$LOSSES/$2/storage.json" "${@:3}"
}

@test "every loss was foretold, and nothing is called destroyed that a teardown left standing" {
    require python3
    local folder folders=()
    # Nothing in a spec tells of a deletion.
    for folder in "$LOSSES"/* "$RECORDINGS"/charts-*/*; do
        [[ $folder == *deletion ]] || folders+=("$folder")
    done
    run -0 "$ROOT/tests/support/foretold.py" "$REMGUARD" "${folders[@]}"
    require kubectl
    run -0 "$ROOT/tests/support/foretold.py" --rendered "$REMGUARD" "${folders[@]}"
}

@test "a change of target that waits under suspend is an error, and gone once it has acted" {
    local change field lost
    while read -r change field; do
        lint_recording 1 "loss-by-$change--waiting"
        lost='PersistentVolumeClaim/data and PersistentVolumeClaim/unplaced'
        [ "$field" != targetNamespace ] || lost=PersistentVolumeClaim/data
        has "$output" "its $field changes, so it is uninstalled once it is resumed; that deletes $lost [" \
            'error: ' '[change-uninstalls]'
        lint_recording 0 "loss-by-$change"
    done <<'END'
release-name releaseName
target-namespace targetNamespace
storage-namespace storageNamespace
chart-name chart's name
END
    use_recording v1.5.5/loss-by-chart-name--waiting
    edit helmreleases.json '.items[].spec.upgrade.chartNameChangeStrategy = "InPlaceUpdate"'
    guard 0 lint -f helmreleases.json -f storage.json
}

@test "where a retry deletes a claim, retrying is not advised, and the fix stops it" {
    require yq
    use_recording v1.5.5/loss-by-retry
    guard 1 lint -f helmreleases.json -f storage.json -o json
    same "$(field '[.findings[] | .severity, .rule] | join(" ")')" 'error retry-destroys-data'
    field '.findings[0].fix' | yq -o json >fix.json
    edit helmreleases.json '.items[0] *= $fix[0]' --slurpfile fix fix.json
    same "$(jq -c '.items[0].spec.upgrade.strategy' helmreleases.json)" '{"name":"RemediateOnFailure","retryInterval":null}'
    guard 0 lint -f helmreleases.json -f storage.json
    edit helmreleases.json '.items[0].spec.install.remediation.retries = 3'
    guard 1 lint -f helmreleases.json -f storage.json
    lacks "$output" RetryOnFailure
}

@test "a rollback hook is an error, and what a failed upgrade had added is a note" {
    lint_recording 1 loss-by-rollback-hook
    has "$output" 'error: ' 'post-rollback hook Job/victim deletes volumes' '[rollback-destroys-data]'
    lacks "$output" 'keep rollbacks'
    lint_recording 0 loss-by-rollback
    has "$output" 'note: ' 'a rollback deletes what a failed upgrade had added, which could be PersistentVolumeClaim/added'
    lint_recording 0 loss-by-cleanup
    has "$output" 'note: ' 'cleanupOnFail deletes what a failed upgrade had added'
}

@test "explain says what each uninstall, retry and rollback deleted" {
    local recording heading loss
    while IFS='|' read -r recording heading loss; do
        guard 0 explain app -f "$LOSSES/loss-by-$recording"
        has "$(grep -A 1 "^What $heading" <<<"$output")" "$loss"
    done <<'END'
deletion|each uninstall|PersistentVolumeClaim/data
release-name|each uninstall|PersistentVolumeClaim/data
target-namespace|each uninstall|PersistentVolumeClaim/data
retry|each retry|PersistentVolumeClaim/hook is an install and upgrade hook
rollback-hook|each rollback|Job/victim deletes volumes
cleanup|cleanupOnFail|PersistentVolumeClaim/added
END
    guard 0 explain app -f "$LOSSES/loss-by-target-namespace"
    has "$output" 'not deleted, but left in the old namespace: PersistentVolumeClaim/unplaced'
}

@test "whether a child is kept is read from its parent's stored chart" {
    use_recording parent-teardown
    edit helmreleases.json '.items[].metadata.annotations["helm.sh/resource-policy"] = "keep"'
    guard 1 lint parent -f helmreleases.json -f storage.json
    has "$output" 'child parent-teardown/child: post-delete hook'
}
