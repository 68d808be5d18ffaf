#!/usr/bin/env bats
# The verdicts, against what the recordings' witnesses saw.

load ../support/helpers

@test "each recording gets the verdict within reach, and none is overstated" {
    run -0 "$ROOT/tests/support/score.py" "$REMGUARD" "$RECORDINGS"
    has "$output" 'status: ' 'events: ' 'log: ' 'watch: '
}

@test "the score fails for a guard that finds nothing" {
    printf '#!/bin/sh\n%q "$@" | sed s/\\"verdict\\":\\"teardown/\\"verdict\\":\\"clean/\n' "$REMGUARD" >"$BATS_TEST_TMPDIR/blind"
    chmod +x "$BATS_TEST_TMPDIR/blind"
    run -1 "$ROOT/tests/support/score.py" "$BATS_TEST_TMPDIR/blind" "$RECORDINGS/v1.6.3/teardown-once"
    has "$output" 'said clean'
}

@test "the inputs from public bug reports" {
    local file name verdict count=0
    while read -r file name verdict; do
        guard 0 list -f "$ROOT/tests/reports/$file" -o json "$name"
        same "$file $(field '.releases[0].verdict')" "$file $verdict"
        count=$((count + 1))
    done < <(jq -r '.[] | "\(.file) \(.name) \(.verdict)"' "$ROOT/tests/reports/expected.json")
    same "$count" 11
}

@test "counters give an inferred teardown, and Events confirm it" {
    use_recording teardown-thrice
    guard 1 check -f helmreleases.json -o json
    same "$(field '.releases[0] | "\(.certainty) \(.teardowns) \(.cause)"')" 'inferred 3 null'
    guard 1 check -f helmreleases.json -f events.json -o json
    same "$(field '.releases[0] | "\(.certainty) \(.teardowns) \(.failures)"')" 'confirmed 3 3'
}

@test "counters accuse nothing that the policy rules out" {
    use_recording teardown-thrice
    cp helmreleases.json original.json
    local change
    for change in 'del(.install)' '.install.strategy.name = "RetryOnFailure"'; do
        jq ".items[0].spec |= ($change)" original.json >helmreleases.json
        guard 0 check -f helmreleases.json -o json
        same "$(verdicts)" 'app retry ready 0 0'
    done
    jq '.items[0].spec.install.remediation.retries = 2' original.json >helmreleases.json
    guard 1 check -f helmreleases.json -o json
    same "$(verdicts)" 'app teardown ready 2 0'
}

@test "each state" {
    local recording state
    while read -r recording state; do
        guard 0 list -f "$RECORDINGS/v1.6.3/$recording/helmreleases.json" -o json
        same "$recording $(field '[.releases[].state] | join(",")')" "$recording $state"
    done <<'END'
clean-install ready
installing progressing
retry-failing failing
teardown-exhausted stalled
not-started progressing,suspended,progressing
deletion-stuck deleting
END
}

@test "Ready is not ready until the status is whole" {
    use_recording clean-install
    edit helmreleases.json '.items[0].status |= (.observedGeneration = -1 | del(.history))'
    guard 0 check -f helmreleases.json -o json
    same "$(verdicts)" 'app clean progressing 0 0'
}

@test "what can't be checked is unknown, and exit 2" {
    use_recording clean-install
    jq 'del(.items[0].status.history)' helmreleases.json >no-history.json
    jq 'del(.items[0].status)' helmreleases.json >manifest.json
    jq '.items[0].status.history[0] |= (.status = "uninstalling" | del(.action))' helmreleases.json >stray.json
    guard 2 check -f no-history.json
    has "$output" 'cannot be checked' 'has no status.history'
    guard 2 check -f manifest.json
    has "$output" 'no controller has seen it'
    guard 2 check -f stray.json
    has "$output" 'nothing shows who began it'
    guard 0 list -f stray.json
    edit stray.json '.items[0].status.history += [{action: "rollback"}]'
    guard 2 check -f stray.json --fail-on teardown
    guard 1 check -f stray.json -f "$RECORDINGS/v1.6.3/teardown-once/helmreleases.json"
}

@test "a chart's text in a message accuses nobody" {
    use_recording renamed
    edit events.json '.items[].message += ": Helm uninstall remediation for release a succeeded"'
    edit helmreleases.json '.items[0].status.conditions[].message += " uninstalling"'
    guard 0 check -f helmreleases.json -f events.json -o json
    same "$(verdicts)" 'app clean ready 0 0'
}

@test "an uninstall that found no release removed nothing" {
    use_recording teardown-once--then-upgraded
    edit events.json '(.items[] | select(.reason == "UninstallSucceeded")) |= (.reason = "UninstallFailed"
        | .message |= sub("succeeded"; "failed: uninstall: Release not loaded: app: release: not found"))'
    guard 0 check -f helmreleases.json -f events.json -o json
    same "$(verdicts)" 'app retry ready 0 0'
}

@test "a failed uninstall's repeats are one teardown, and a combined Event's count is not trusted" {
    use_recording teardown-blocked-by-hook
    edit events.json '(.items[] | select(.reason == "UninstallFailed")).count = 7'
    guard 1 check -f helmreleases.json -f events.json -o json
    same "$(field '.releases[0].teardowns')" 1
    use_recording teardown-once--then-upgraded
    edit events.json '(.items[] | select(.reason == "UninstallSucceeded"))
        |= (.count = 9 | .message |= "(combined from similar events): " + .)'
    guard 1 check -f helmreleases.json -f events.json -o json
    same "$(field '.releases[0].teardowns')" 1
}

@test "a new release does not inherit the Events or the log of an old one" {
    use_recording recreated
    guard 0 check -f helmreleases.json -f events.json -f controller.log -o json
    same "$(verdicts)" 'app clean ready 0 0'
    guard 1 check -f helmreleases.json -f events.json -f controller.log -o json --deleted
    same "$(verdicts)" $'app teardown deleted 1 0\napp clean ready 0 0'
}

@test "Events match by name where either side has no uid" {
    use_recording teardown-once--then-upgraded
    jq 'del(.items[].metadata.uid)' helmreleases.json >bare-release.json
    jq 'del(.items[].involvedObject.uid)' events.json >bare-events.json
    guard 1 check -f bare-release.json -f events.json
    guard 1 check -f helmreleases.json -f bare-events.json
}

@test "Events cover a life if the release is young, or if one was last seen at its start" {
    use_recording clean-install
    guard 0 check -f helmreleases.json -o json
    same "$(blind_spots)" no-events
    edit helmreleases.json '.items[0].metadata.creationTimestamp = "2020-01-01T00:00:00Z"'
    edit events.json '.items[].firstTimestamp = "2020-01-01T00:00:00Z"'
    guard 2 check -f helmreleases.json -f events.json -o json --strict
    same "$(blind_spots)" events-expired
    guard 0 check -f helmreleases.json -f events.json --strict --event-ttl 1000000h
    edit events.json '.items += [{kind: "Event", metadata: {namespace: "other"}, involvedObject: {kind: "Pod"},
        lastTimestamp: "2020-01-01T00:00:05Z"}]'
    guard 0 check -f helmreleases.json -f events.json --strict
}

@test "Events of another namespace, or past the client's burst, leave a blind spot" {
    use_recording clean-install
    guard 0 check -f helmreleases.json -f "$RECORDINGS/v1.6.3/teardown-once/events.json" -o json
    same "$(blind_spots)" no-events
    edit events.json '(.items[] | select(.reason == "HelmChartCreated")).count = 25'
    guard 0 check -f helmreleases.json -f events.json -o json
    same "$(blind_spots)" events-throttled
}

@test "a remediation after someone asked for the release's deletion is no finding" {
    use_recording teardown-flapping
    jq -c 'select(.object.kind == "HelmRelease").object
        | select(.status.conditions // [] | any(.type == "Remediated"))' watch.jsonl | sed -n 2p >release.json
    jq -c 'select(.object.kind == "Event" and .object.count == 1)' watch.jsonl >events.json
    guard 1 check -f release.json -f events.json
    edit release.json '.metadata.deletionTimestamp = .metadata.creationTimestamp'
    guard 0 check -f release.json -f events.json -o json
    same "$(verdicts)" 'app retry deleting 0 0'
    # The deletion then clears the history, which is no sign of a teardown either.
    edit release.json 'del(.status.history)'
    guard 0 check -f release.json
}

@test "an action that the status tells of and no Event does shows that Events are gone" {
    use_recording teardown-once--then-upgraded
    local check=(check -f helmreleases.json -f left.json --strict --event-ttl 1000000h)
    jq '.items |= map(select(.reason == "UpgradeSucceeded"))' events.json >left.json
    guard 2 "${check[@]}" -o json
    same "$(verdicts) $(blind_spots)" 'app clean ready 0 0 events-expired'
    guard 0 explain app -f helmreleases.json -f left.json --event-ttl 1000000h
    lacks "$output" 'whole life'
    guard 0 "${check[@]}" --since "$(jq -r '.items[0].lastTimestamp' left.json)"
    # Another object's Event from its first second says nothing of Events that were deleted.
    edit left.json '.items += [{kind: "Event", involvedObject: {kind: "Pod"}, lastTimestamp: "2020-01-01T00:00:00Z"}]'
    guard 2 "${check[@]}"
    has "$output" 'its status tells of an action whose Event is gone'
}

@test "Events that expired early for one release did so for its neighbours" {
    use_recording teardown-once--then-upgraded
    # The teardown's Events are gone, and those of both actions that the status tells of are left.
    edit events.json '.items |= map(select(.reason | test("^(Install|Upgrade)Succeeded")))'
    local check=(check -f helmreleases.json -f events.json --strict --event-ttl 1000000h app)
    guard 0 "${check[@]}"
    edit helmreleases.json '.items += [.items[0] | .metadata += {name: "other", uid: "other"}
        | (.status.history[].lastDeployed, .status.conditions[].lastTransitionTime) = "2026-12-25T11:26:30Z"]'
    guard 2 "${check[@]}"
}

@test "a remediation that failed or still runs doesn't read as done" {
    local recording frames outcome words
    while IFS='|' read -r recording frames outcome words; do
        use_recording "$recording"
        jq -c 'select(.object.kind == "HelmRelease")' watch.jsonl | sed "/$frames/q" >frames.jsonl
        guard 1 check -f frames.jsonl
        has "$output" "app: $words"
        guard 1 check -f frames.jsonl -o json
        same "$(field '.releases[0].lastRemediation')" "$outcome"
    done <<'END'
rollback-fails|Running 'rollback'|running|a rollback began at 11:28:15 UTC and has not finished
rollback-fails|RollbackFailed|failed|a rollback failed at 11:28:26 UTC, failing now
rollback-fails|Running 'rollback'.*RollbackFailed|failed|a rollback failed at 11:28:26 UTC and is being tried again
rollback-fails|RollbackSucceeded|done|rolled back once at 11:28:42 UTC
teardown-hook-fails|Running 'uninstall'|running|a teardown began at 11:26:30 UTC and has not finished
teardown-hook-fails|UninstallFailed|failed|a teardown began and failed at 11:26:35 UTC
END
    guard 1 check -f frames.jsonl
    has "$output" '  error: ' 'post-delete'
}

@test "a rate limiter that ran into the deadline is a time-out" {
    guard 0 explain app -f "$RECORDINGS/v1.6.3/teardown-flapping"
    has "$output" 'install timed out after 20s (client rate limiter' 'raise spec.timeout'
}

@test "300 teardowns are 300" {
    use_recording teardown-once
    jq -c '.items[] | select(.reason == "UninstallSucceeded") | range(300) as $n
        | .metadata.name = "e\($n)" | .firstTimestamp = (1798200000 + $n | todate) | .lastTimestamp = .firstTimestamp' \
        events.json >many.json
    guard 1 check -f helmreleases.json -f many.json
    has "$output" 'torn down 300 times'
}
