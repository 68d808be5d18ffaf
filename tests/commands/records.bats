#!/usr/bin/env bats
# Evidence that was saved: watch frames, records and the monitor's memory.

load ../support/helpers

setup() {
    # From the HelmRelease alone, this teardown can't be seen.
    use_recording teardown-once--then-upgraded
}

@test "watch frames show a teardown without any Event" {
    jq -c 'select(.object.kind == "HelmRelease")' watch.jsonl >releases.jsonl
    guard 1 check -f releases.jsonl -o json
    same "$(verdicts) [$(blind_spots)]" 'app teardown ready 1 0 []'
}

@test "a release that a watch saw deleted is reported, and an error frame is a gap" {
    use_recording recreated
    echo '{"type":"ERROR","object":{"kind":"Status","status":"Failure","reason":"Expired","code":410}}' >>watch.jsonl
    guard 1 check -f watch.jsonl -o json
    same "$(verdicts)" $'app teardown deleted 1 0\napp clean ready 0 0'
    same "$(blind_spots)" watch-gap
}

@test "a stored record of format 1 is read whole" {
    guard 1 check -f "$ROOT/tests/fixtures/record-v1.jsonl" --strict -o json
    same "$(verdicts) [$(blind_spots)]$stderr" 'app teardown ready 1 0 []'
    guard 1 check -f "$ROOT/tests/fixtures/record-v1-family.jsonl" --strict -o json
    same "$(verdicts) [$(blind_spots)]$stderr" $'child clean deleted 0 0\nchild clean ready 0 0\nparent teardown ready 1 0 []'
    sed '1s/"formatVersion":1/"formatVersion":2/' "$ROOT/tests/fixtures/record-v1.jsonl" >later.jsonl
    refused 'later.jsonl:1: this record is not of format version 1' check -f later.jsonl
}

@test "a stored memory of format 1 is read whole, and only from the monitor's namespace" {
    local memory=$ROOT/tests/fixtures/memory-v1.json
    guard 1 check -f "$memory" --deleted --strict -o json
    same "$(field '.releases[] | "\(.name) \(.state) \(.teardowns) \(.rollbacks) \([.uninstalls[].reason] | join(",")): \(.cause)"')" <<'END'
calm ready 0 0 : null
child deleted 0 0 parent-teardown: null
child ready 0 0 parent-teardown: null
db ready 1 0 remediation: install timed out waiting for Deployment/db
old deleted 0 0 target-changed,deleted: null
parent ready 1 0 remediation: install timed out after 15s waiting for Deployment/parent
web ready 0 1 : upgrade timed out after 9s waiting for Deployment/web
END
    same "[$(blind_spots)]$stderr" '[]'
    guard 0 check -f "$memory" tenant-a/db --monitor-namespace other
}

@test "a record is read up to its last whole line wherever it is cut" {
    local record=$ROOT/tests/fixtures/record-v1.jsonl length
    for length in $(seq 20000 997 "$(($(wc -c <"$record") - 2))"); do
        head -c "$length" "$record" >cut.jsonl
        guard 1 check -f cut.jsonl -o json
        same "$(blind_spots)" record-cut
    done
}

@test "a release that came and went in a watch's gap is reported from its Events" {
    local other=$RECORDINGS/v1.6.3/clean-install/helmreleases.json
    guard 0 check -f "$other" -f events.json
    echo '{"kind":"RemguardNote","note":"gap","from":"2026-12-25T11:26:00Z","to":"2026-12-25T11:30:00Z"}' >gap.json
    guard 1 check -f "$other" -f events.json -f gap.json
    has "$output" 'teardown-once/app: torn down once at 11:26:24 UTC, deleted now'
}

@test "on replay, a duration in --since counts back from the record's start" {
    sed '1s/"time":"[^"]*"/"time":"2026-12-25T11:27:00Z"/' "$ROOT/tests/fixtures/record-v1.jsonl" >record.jsonl
    guard 1 check -f record.jsonl --since 1m
    has "$output" 'was remediated since 11:26:00 UTC.'
    guard 0 check -f record.jsonl --since 0s
    guard 0 check -f record.jsonl --since 2999-01-01T00:00:00Z
    has "$stderr" 'is in the future'
}
