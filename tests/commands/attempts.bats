#!/usr/bin/env bats
# An attempt that is running keeps its spec. The recordings show what a real controller then did.

load ../support/helpers

EDITS=$RECORDINGS/edits-v1.5.5

warned() {
    kubectl-remguard lint -f helmreleases.json -f storage.json -o json |
        jq -r '[.findings[] | select(.rule == "attempt-keeps-old-spec").name] | sort | join(" ")'
}

@test "lint warns of each release that was then torn down, and of none after a restart" {
    use_recording edits-v1.5.5/edited-in-mid-attempt--running
    same "$(warned)" "$(jq -r '[.releases[] | select(.teardowns > 0).name] | sort | join(" ")' "$EDITS/edited-in-mid-attempt/truth.json")"
    guard 1 lint retrying -f helmreleases.json -f storage.json
    has "$output" 'may still be uninstalled when it fails, or times out at about 06:10:42 UTC' \
        'kubectl remguard explain edited-in-mid-attempt/retrying before 06:10:42 UTC'
    guard 0 lint retrying -f helmreleases.json -f storage.json --fail-on error
    local claim='{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}'
    guard 1 lint retrying -f helmreleases.json --rendered retrying=<(echo "$claim") --fail-on error
    has "$output" 'an uninstall deletes PersistentVolumeClaim/data'
    local recording
    for recording in edited-and-restarted edited-in-mid-attempt; do
        use_recording edits-v1.5.5/$recording
        same "$(warned)" ''
    done
    same "$(jq '[.releases[].teardowns] | add' "$EDITS/edited-and-restarted/truth.json")" 0
}

@test "explain says so first, and doesn't call the release safe or at rest" {
    use_recording edits-v1.5.5/edited-in-mid-attempt--running
    guard 0 explain suspended -f .
    has "$(sed -n 1,4p <<<"$output")" 'keeps the spec from before the last edit' 'kubectl delete secrets'
    has "$output" 'Yes: the running attempt goes on' 'Policy from the next attempt on'
    use_recording edits-v1.5.5/edited-and-restarted
    guard 0 explain suspended -f .
    has "$output" 'No: the release is suspended.' 'Policy in force'
}

@test "advice for a release in mid-attempt says how to stop that" {
    use_recording edits-v1.5.5/edited-in-mid-attempt--running
    edit helmreleases.json '.items |= map(select(.metadata.name == "suspended") | .metadata.generation = 1 | del(.spec.suspend))'
    guard 1 lint -f helmreleases.json
    has "$output" 'no edit reaches the install that is running, so run the commands of kubectl remguard explain'
    guard 0 explain suspended -f helmreleases.json
    has "$output" 'at 06:10:46 UTC it times out and is uninstalled' 'kubectl patch helmrelease suspended' 'kubectl delete secrets'
}
