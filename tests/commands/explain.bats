#!/usr/bin/env bats

load ../support/helpers

@test "the whole story of a teardown" {
    use_recording teardown-once
    guard 0 explain app -f helmreleases.json -f events.json -f storage.json
    same "$stderr" ''
    same "$output" <"$ROOT/tests/fixtures/explain-teardown-once.txt"
}

@test "the first cause is not that the retries ran out" {
    use_recording teardown-exhausted
    guard 0 explain app -f helmreleases.json
    has "$output" 'first cause: install timed out after 9s waiting for Deployment/app' \
        'No, it has given up (Failed to install after 3 attempt(s))' 'no Events were given'
}

@test "says whether Flux is still trying" {
    local recording outlook
    while read -r recording outlook; do
        guard 0 explain app -f "$RECORDINGS/v1.6.3/$recording/helmreleases.json"
        has "$output" "$outlook"
    done <<'END'
teardown-flapping Yes, it is at work
retry-failing another will follow
teardown-name-in-use Helm refuses the name until install.replace is true
teardown-blocked-by-hook until Helm's storage is repaired
deletion-stuck It is deleting the release
END
}

@test "a child says that its parent's teardown deleted it" {
    local version
    for version in v1.3.0 v1.6.3; do
        use_recording $version/parent-teardown
        guard 0 explain child -f helmreleases.json -f events.json -f storage.json
        has "$output" '(child of parent): deleted at' 'by the teardown of parent, ready now' \
            'post-delete hook Job/child-post-delete deletes volumes'
        guard 0 explain child -f helmreleases.json
        has "$output" 'probably deleted by the teardown of parent'
    done
}

@test "a child that is older than its parent's teardown was not deleted by it" {
    use_recording parent-teardown
    edit helmreleases.json '.items[].metadata.creationTimestamp = "2026-12-25T11:28:33Z"'
    edit events.json '.items |= map(select(.involvedObject.name == "parent"))'
    guard 0 explain child -f helmreleases.json -f events.json
    lacks "$output" 'deleted by'
    guard 0 explain child -f helmreleases.json -f events.json -o json
    same "$(field '.releases[] | select(.name == "child") | [.verdict, .uninstalls, [.blindSpots[].id | select(startswith("ancestor"))]] | tojson')" '["clean",[],[]]'
}

@test "a parent lists its children's verdicts" {
    use_recording child-teardown
    guard 0 explain cluster -f .
    has "$output" '  child-teardown/cluster-cni: torn down once' '    child-teardown/metrics-agent: torn down once'
    lacks "$output" cluster-other 'deleted by'
}

@test "hooks that are disabled deleted nothing, and a chart that wasn't given is not checked" {
    use_recording teardown-hooks-disabled
    guard 0 explain app -f .
    has "$output" "nothing that an install doesn't bring back" "skips the chart's delete hooks"
    guard 0 explain app -f helmreleases.json
    has "$output" 'not checked: its chart was not given'
}

@test "a release that already retries needs no change" {
    use_recording retry-install
    guard 0 explain app -f .
    has "$output" 'is retried in place'
    lacks "$output" 'To prevent'
    guard 0 explain app -f "$RECORDINGS/v1.6.3/teardown-once"
    has "$output" 'To prevent'
}

@test "it takes one name that fits one release" {
    refused 'explain takes the name of one release' explain
    refused 'that name fits clean-install/app and teardown-once/app' \
        explain app -f "$RECORDINGS/v1.6.3/clean-install" -f "$RECORDINGS/v1.6.3/teardown-once"
}

@test "one story for a name, with each happening once and the policy once" {
    use_recording recreated
    guard 0 explain app -f . --deleted
    same "$(sed -n '/^Timeline/,/^$/p' <<<"$output")" <<'END'
Timeline (UTC)
  2026-12-25 11:28:23  created
             11:28:33  install timed out after 9s waiting for Deployment/app [event, status, log]
             11:28:33  TEARDOWN: remediation uninstalled it [event, status, log]
             11:28:49  install succeeded [event, status, log]
             11:28:50  UNINSTALL: its HelmRelease was deleted [event, status, log]
             11:28:50  created again, with a new uid
             11:28:56  install succeeded [event, status, log]
END
    same "$(grep -c 'Policy in force' <<<"$output")" 1
    has "$output" 'What each uninstall probably deleted'
}

@test "the feature gate is not mentioned for an API that has no strategies" {
    use_recording teardown-once
    guard 0 explain app -f helmreleases.json
    has "$output" RetryOnFailure
    edit helmreleases.json '.items[].apiVersion = "helm.toolkit.fluxcd.io/v2beta2"'
    guard 0 explain app -f helmreleases.json
    lacks "$output" RetryOnFailure
}

@test "a late first deployment is a hint where Events are gone, and never a verdict" {
    use_recording teardown-once--then-upgraded
    guard 0 explain app -f helmreleases.json
    has "$output" 'verdict: clean' 'A hint, and no more: it was first deployed'
    guard 0 check -f helmreleases.json
    guard 0 explain app -f "$RECORDINGS/v1.6.3/clean-upgrades/helmreleases.json"
    lacks "$output" hint
}

@test "a teardown that is unlocked and refused in turns is one failure, and needs a patch but no restart" {
    local file change
    for file in "$RECORDINGS"/refusals-v1.7.3/*.json; do
        # As it was saved, and between an unlock and the next try.
        for change in . '.items[0].status.history[0].status = "failed"'; do
            jq "$change" "$file" >"$BATS_TEST_TMPDIR/moment.json"
            guard 0 explain store -f "$BATS_TEST_TMPDIR/moment.json"
            has "${lines[0]}" "stuck in a teardown that can't finish"
            has "${lines[1]}" "don't lift what stops the uninstall"
            has "$output" 'kubectl patch helmrelease store' '{"name":"RetryOnFailure"' 'only to uninstall it'
            lacks "$output" 'installs it again' 'controller stopped in the middle' 'kubectl delete'
            guard 1 check -f "$BATS_TEST_TMPDIR/moment.json" -o json
            same "$(field '.releases[] | "\(.failures) \(.teardowns) \(.uninstalls | length) \(.next)"')" '1 1 1 stuck-uninstalling'
        done
    done
}

# moment INCIDENT [FILTER]: writes its release as moment.json.
moment() {
    jq ".objects[] | select(.kind == \"HelmRelease\") | ${2-.}" "$RECORDINGS/incidents/$1.json" >"$BATS_TEST_TMPDIR/moment.json"
}

@test "a teardown that is running, or that has stalled, is not said to be followed by anything" {
    moment tearing
    guard 0 explain store -f "$BATS_TEST_TMPDIR/moment.json"
    has "${lines[0]}" 'its attempt has failed; Flux uninstalls it now'
    lacks "$output" 'installs it again' 'kubectl delete'
    guard 1 check -f "$BATS_TEST_TMPDIR/moment.json" -o json
    same "$(field '.releases[].next')" teardown
    moment relocked-last
    guard 0 explain store -f "$BATS_TEST_TMPDIR/moment.json"
    has "${lines[0]}" 'and stalled; Flux tries it again only at the next reconciliation'
    has "$output" "don't lift what stops the uninstall" 'it has given up'
}

@test "a stopped teardown is tried again only for as long as its counter, its policy and its target call for that" {
    local expected change
    cd "$BATS_TEST_TMPDIR"
    while IFS='|' read -r expected change; do
        moment relocked "$change"
        guard 0 explain store -f moment.json
        has "${lines[0]}" "$expected"
    done <<'END'
Flux upgrades it next, over what is left, and if that fails it is left in place|.metadata.generation += 1
Flux upgrades it next|del(.status.installFailures)
if that fails it is tried again in place|.spec.install.strategy.name = "RetryOnFailure" | .spec.upgrade.strategy = .spec.install.strategy
stuck in uninstalling; Flux tries that again|.spec.releaseName = "other" | .metadata.generation += 1
END
    has "$output" "don't lift" 'take that change back first'
}

@test "each format says that a teardown is stuck, and the page of explain has the warning and the commands" {
    local file=$RECORDINGS/refusals-v1.7.3/refused-upgrade-teardown.json format
    for format in markdown github junit html; do
        guard 1 check -f "$file" -o "$format"
        has "$output" 'ext: stuck in a teardown'
    done
    guard 0 explain store -f "$file" -o html
    has "$output" 'lift what stops the uninstall' 'kubectl patch helmrelease store' '&#34;RetryOnFailure&#34;'
    lacks "$output" 'nothing shows who began it'
}

@test "a claim that a stopped teardown couldn't delete is at stake, and not said to be gone" {
    cd "$BATS_TEST_TMPDIR"
    echo '{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: files}}' >chart.yaml
    guard 0 explain store -f "$RECORDINGS/refusals-v1.7.3/refused-teardown.json" --rendered store=chart.yaml
    has "$output" 'at stake' PersistentVolumeClaim/pt/files
    lacks "$output" 'probably deleted'
}

@test "an unlocked uninstall that nothing else tells of is no pass" {
    jq '.items |= map(select(.reason == "PendingRelease"))' "$RECORDINGS/refusals-v1.7.3/refused-teardown.json" >"$BATS_TEST_TMPDIR/events.json"
    guard 2 check --deleted -f "$BATS_TEST_TMPDIR/events.json" -o json
    same "$(field '.releases[] | "\(.verdict) \(.failures)"')" 'unknown 0'
}

@test "a stall that comes a while after the last failure is no failure of its own" {
    jq -c 'def at($time; $type; $reason; $message): {type: "MODIFIED", object: (.items[0] | .status.conditions =
            [{lastTransitionTime: "2027-01-01T00:00:0\($time)Z", $type, status: "False", $reason, $message}])};
        at(1; "Released"; "InstallFailed"; "Helm install failed"), at(5; "Stalled"; "RetriesExceeded"; "Failed to install after 1 attempt(s)")' \
        "$RECORDINGS/refusals-v1.7.3/refused-teardown.json" >"$BATS_TEST_TMPDIR/frames.jsonl"
    guard 1 check -f "$BATS_TEST_TMPDIR/frames.jsonl" -o json
    same "$(field '.releases[].failures')" 1
}
