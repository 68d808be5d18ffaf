#!/usr/bin/env bats
# Uninstalls beside a release's own remediation: of a changed target, a deletion and an ancestor's teardown.

load ../support/helpers

# A line for each uninstall of the latest release of that name.
uninstalls() {
    field "[.releases[] | select(.name == \"${1:-app}\")] | last | .uninstalls[]
        | \"\(.time // \"undated\" | sub(\".*T\"; \"\")) \(.reason) \(.reinstalled) \(.text)\""
}

@test "a new releaseName is told from the Events, the log or a watch, and fails only on request" {
    use_recording renamed
    local source
    for source in events.json controller.log watch.jsonl; do
        guard 0 check -f helmreleases.json -f $source
        has "$output" 'renamed/app: uninstalled at 11:28:13 UTC because releaseName changed, and installed again'
        guard 1 check -f helmreleases.json -f $source --fail-on reinstall -o json
        same "$(uninstalls)" '11:28:13Z target-changed true releaseName changed'
        same "$(verdicts)" 'app clean ready 0 0'
    done
    guard 1 check -f . --fail-on teardown,reinstall -o json
    same "$(uninstalls)" '11:28:13Z target-changed true releaseName changed'
}

@test "the field that changed is named only where the evidence shows it" {
    local change text source
    while read -r change text; do
        for source in events.json controller.log; do
            guard 0 check -f "$RECORDINGS/v1.5.5/loss-by-$change/helmreleases.json" -f "$RECORDINGS/v1.5.5/loss-by-$change/$source"
            has "$output" "because $text changed, and installed again"
        done
    done <<'END'
release-name releaseName
target-namespace targetNamespace
storage-namespace storageNamespace
chart-name its chart's name
END
    use_recording renamed
    edit events.json '.items[].message |= sub("renamed/other"; "renamed/app")'
    guard 0 check -f helmreleases.json -f events.json
    has "$output" "because its chart's name, releaseName, targetNamespace or storageNamespace changed"
}

@test "--fail-on reinstall leaves the verdict's threshold as it is, and takes no other word" {
    guard 1 check -f "$RECORDINGS/v1.6.3/rollback-once" --fail-on reinstall
    guard 0 check -f "$RECORDINGS/v1.6.3/rollback-once" --fail-on reinstall,teardown
    guard 0 check -f "$RECORDINGS/v1.6.3/clean-upgrades" --fail-on retry,reinstall
    refused '--fail-on takes teardown|rollback|retry|reinstall' check -f . --fail-on reinstall,uninstall
    refused '--fail-on takes' check -f . --fail-on ,
}

@test "a release lists the uninstalls of earlier HelmReleases of its name, once whatever the sources" {
    use_recording recreated
    local sources
    for sources in '-f events.json' '-f controller.log' '-f events.json -f controller.log' '-f .'; do
        # shellcheck disable=SC2086
        guard 1 check -f helmreleases.json $sources --fail-on reinstall -o json
        same "$(uninstalls)" <<'END'
11:28:33Z remediation true its own action failed
11:28:50Z deleted true its HelmRelease was deleted
END
    done
    guard 0 check -f helmreleases.json -f events.json
    has "$output" 'uninstalled twice, last at 11:28:50 UTC because its HelmRelease was deleted, and installed again; earlier because its own action failed'
}

@test "a deletion whose Event is lost still shows in the install that follows" {
    use_recording recreated
    edit events.json '.items |= map(select(.message | startswith("Helm uninstall succeeded") | not))'
    guard 0 check -f helmreleases.json -f events.json -o json
    has "$(uninstalls)" 'undated deleted true'
}

@test "a suite's clean-up is neither a finding nor a line" {
    use_recording v1.5.5/loss-by-deletion
    sed -i '/"type": *"DELETED"/q' watch.jsonl
    guard 0 check -f watch.jsonl --fail-on retry,reinstall
    same "$output" '0 of 1 release in watch.jsonl was remediated.'
    guard 0 list -f watch.jsonl
    lacks "$output" UNINSTALLS
    guard 0 list -f watch.jsonl -o json
    same "$(uninstalls | cut -d' ' -f2-)" 'deleted false its HelmRelease was deleted'
}

@test "an uninstall by hand has no known reason" {
    local recording
    for recording in failed-install-uninstalled-by-hand failed-upgrade-uninstalled-by-hand; do
        guard 0 check -f "$RECORDINGS/v1.6.3/$recording/helmreleases.json" -o json
        same "$(uninstalls)" 'undated unknown true nothing shows why'
    done
    use_recording renamed
    edit events.json '.items |= map(select(.reason != "UninstallSucceeded"))'
    guard 1 check -f helmreleases.json -f events.json --fail-on reinstall
    has "$output" 'uninstalled for no known reason, perhaps by hand, and installed again'
}

@test "the log alone shows an uninstall by hand" {
    use_recording v1.3.0/uninstalled-by-hand
    guard 1 check -f helmreleases.json -f controller.log --fail-on reinstall -o json
    same "$(uninstalls)" 'undated unknown true nothing shows why'
    sed -i '/release in-sync/d' controller.log
    guard 0 check -f helmreleases.json -f controller.log --fail-on reinstall
}

@test "a teardown after which the release stays away is not a reinstall" {
    local recording
    for recording in teardown-last-failure teardown-name-in-use teardown-blocked-by-hook; do
        guard 1 check -f "$RECORDINGS/v1.6.3/$recording" -o json
        same "$(field '.releases[0].uninstalls | last | "\(.reason) \(.reinstalled)"')" 'remediation false'
    done
}

@test "in every recording, the uninstalls are the teardowns and those that the scenario set off" {
    local folder others
    for folder in "$RECORDINGS"/v*/*; do
        guard 0 list -f "$folder" -o json
        same "$(field 'all(.releases[]; .uid as $uid
            | .teardowns == ([.uninstalls[] | select(.reason == "remediation" and .uid == $uid)] | length))')" true
        others=$(field '[.releases[].uninstalls[].reason] - ["remediation"] | unique | join(" ")')
        case ${folder##*/} in
        renamed | loss-by-*-name | loss-by-*-namespace) same "$others" target-changed ;;
        recreated | deletion-stuck | loss-by-deletion) same "$others" deleted ;;
        parent-teardown | parent-gone) same "$others" parent-teardown ;;
        *uninstalled-by-hand) same "$others" unknown ;;
        *) same "$folder $others" "$folder " ;;
        esac
    done
}

@test "a child that its parent's teardown deleted is a finding, also by itself" {
    local version source
    for version in v1.3.0 v1.6.3; do
        use_recording $version/parent-teardown
        for source in events.json controller.log watch.jsonl; do
            guard 1 check child -f helmreleases.json -f $source --fail-on teardown -o json
            same "$(uninstalls child | cut -d' ' -f2-)" 'parent-teardown true parent-teardown/parent was torn down'
            guard 1 check parent --no-children -f helmreleases.json -f $source
            has "$output" '  deleted with it: parent-teardown/child'
        done
    done
    guard 1 check child -f helmreleases.json -f events.json
    has "$output" 'parent-teardown/child (child of parent): deleted at 11:29:04 UTC by the teardown of parent, ready now'
    guard 0 check child -f helmreleases.json -f events.json --ignore child
    guard 0 check child -f helmreleases.json -f events.json --since 2026-12-25T11:29:10Z
}

@test "every format tells of it" {
    use_recording parent-teardown
    local format
    for format in junit github markdown html; do
        guard 1 check -f helmreleases.json -f events.json -o $format
        has "$output" 'deleted at 11:29:04 UTC by the teardown of parent' 'deleted with it: parent'
    done
    guard 1 check -f helmreleases.json -f events.json -o junit
    has "$output" 'failures="2"' '<failure type="parent-teardown"'
    guard 0 list -f helmreleases.json -f events.json
    same "$(awk '{print $2, $NF}' <<<"$output")" $'NAME UNINSTALLS\nchild parent-teardown\nparent <none>'
}

@test "a grandchild goes with its grandparent, unless Helm keeps the release between" {
    use_recording parent-teardown
    edit helmreleases.json '.items += [.items[] | select(.metadata.name == "child")
        | .metadata += {name: "between", uid: "between"}]
        | (.items[] | select(.metadata.name == "child")).metadata.labels["helm.toolkit.fluxcd.io/name"] = "between"'
    guard 1 check child -f helmreleases.json -f events.json
    has "$output" '(child of between): deleted at 11:29:04 UTC by the teardown of parent'
    edit helmreleases.json '(.items[] | select(.metadata.name == "between")).metadata.annotations["helm.sh/resource-policy"] = "keep"'
    guard 0 check child -f helmreleases.json -f events.json
    has "$output" 'because its HelmRelease was deleted'
}

@test "a child that was deleted before its parent failed, or after it recovered, is no finding" {
    local time
    for time in 11:28:50 11:40:00; do
        use_recording parent-teardown
        edit events.json '(.items[] | select(.message | startswith("Helm uninstall succeeded")))
            += {firstTimestamp: $time, lastTimestamp: $time}' --arg time "2026-12-25T${time}Z"
        guard 0 check child -f helmreleases.json -f events.json
    done
}

@test "where only the parent's status shows its teardown, the child has a blind spot" {
    use_recording parent-teardown
    guard 2 check child -f helmreleases.json --strict -o json
    same "$(blind_spots)" 'ancestor-teardown no-events'
}

@test "children go with a parent that stalls as its teardown ends" {
    use_recording v1.5.5/parent-gone
    guard 1 check grandchild -f watch.jsonl
    has "$output" 'grandchild (child of child): deleted at 20:54:22 UTC by the teardown of parent'
    edit helmreleases.json '(.items[].status.conditions[] | select(.type == "Stalled")).lastTransitionTime = "2026-12-25T20:54:26Z"'
    guard 1 check -f helmreleases.json -f events.json
    has "$output" 'deleted with it: parent-gone/child'
}

@test "the spec names the field that changed before the next install has ended" {
    local change text
    while read -r change text; do
        use_recording "v1.5.5/loss-by-$change"
        sed -i '/Helm uninstall succeeded/q' watch.jsonl
        guard 0 check -f watch.jsonl
        has "$output" "because $text changed"
    done <<'END'
release-name releaseName
target-namespace targetNamespace
storage-namespace storageNamespace
chart-name its chart's name
END
}

@test "a child that outlived a failed teardown, and went when its parent was deleted, is no finding" {
    use_recording v1.5.5/parent-gone
    edit watch.jsonl 'select(.object.kind == "HelmRelease") | .object |= (
        if .metadata.name == "parent" then
            (.status.conditions[]? | select(.type == "Remediated")) += {status: "False", reason: "UninstallFailed"}
            | if any(.status.conditions[]?; .type == "Stalled") then .metadata.deletionTimestamp = $time else . end
        elif .metadata.deletionTimestamp then
            (.metadata.deletionTimestamp, .status.conditions[].lastTransitionTime) = $time
        else . end)' \
        -c --arg time 2026-12-25T20:55:00Z
    guard 0 check child -f watch.jsonl
    guard 1 check parent -f watch.jsonl
    lacks "$output" 'deleted with it'
}

@test "a release whose next install failed is not called installed again" {
    use_recording renamed
    local failure='Helm install failed for release renamed/other with chart app@1.0.0: execution error'
    edit helmreleases.json '.items[].status |= (del(.history)
        | .conditions[] += {status: "False", reason: "InstallFailed", message: $failure})' --arg failure "$failure"
    edit events.json '(.items[] | select(.message | startswith("Helm install succeeded for release renamed/other")))
        += {reason: "InstallFailed", message: $failure}' --arg failure "$failure"
    guard 1 check -f helmreleases.json -f events.json --fail-on reinstall
    has "$output" 'because releaseName changed, and the next install failed'
    guard 0 explain app -f helmreleases.json -f events.json
    lacks "$output" 'installed again'
}

@test "a child that was deleted and came back has a blind spot if its parent was not read" {
    use_recording parent-teardown
    edit helmreleases.json '.items |= map(select(.metadata.name == "child"))'
    edit events.json '.items |= map(select(.involvedObject.name == "child"))'
    guard 2 check -f helmreleases.json -f events.json --strict -o json
    same "$(blind_spots)" ancestor-missing
    edit helmreleases.json '.items[].metadata.annotations["helm.sh/resource-policy"] = "keep"'
    guard 0 check -f helmreleases.json -f events.json --strict
}

@test "a chain of 20,000 deleted children takes no time for each pair" {
    cd "$BATS_TEST_TMPDIR"
    jq -nc 'range(20000) as $n | {name: "c\($n)", namespace: "a"} as $name
        | {apiVersion: "helm.toolkit.fluxcd.io/v2", kind: "HelmRelease", spec: {}, metadata: ($name + {uid: "new\($n)",
            creationTimestamp: "2026-01-01T00:01:00Z",
            labels: {"helm.toolkit.fluxcd.io/name": "c\($n - 1)", "helm.toolkit.fluxcd.io/namespace": "a"}})},
          {apiVersion: "v1", kind: "Event", metadata: $name, reason: "UninstallSucceeded",
            message: "Helm uninstall succeeded", lastTimestamp: "2026-01-01T00:00:00Z",
            involvedObject: ($name + {kind: "HelmRelease", uid: "old\($n)"})}' >chain.json
    (ulimit -t 5 && "$REMGUARD" list -f chain.json >list.txt)
    same "$(wc -l <list.txt)" 20001
}

@test "the log's word of an uninstall counts for nothing where a teardown had left nothing" {
    use_recording v1.5.5/parent-gone
    jq -nc '{ts: "2026-12-25T20:54:30.000Z", controller: "helmrelease", namespace: "parent-gone", name: "parent",
        msg: "release target configuration changed (release name): running uninstall for current release"}' >>controller.log
    guard 1 check -f helmreleases.json -f controller.log -o json
    same "$(uninstalls parent | cut -d' ' -f2)" remediation
    edit helmreleases.json '(.items[].status.conditions[] | select(.type == "Remediated")) += {status: "False", reason: "UninstallFailed"}'
    guard 1 check -f helmreleases.json -f controller.log -o json
    has "$(uninstalls parent)" target-changed
}

@test "more uninstalls than a report lists are not told as that many" {
    use_recording recreated
    jq -nc 'range(600) as $n | {ts: (1798100000 + 10 * $n | todate), controller: "helmrelease", namespace: "recreated", name: "app",
        msg: ["running \u0027install\u0027 action", "uninstalled Helm release for deleted resource"][$n % 2]}' >controller.log
    guard 0 check -f helmreleases.json -f controller.log
    has "$output" 'uninstalled at least 200 times'
    lacks "$output" earlier
}

@test "--since keeps the cause of a teardown whose Event began to repeat before it" {
    use_recording parent-teardown
    edit events.json '(.items[] | select(.message | startswith("Helm uninstall remediation")))
        += {firstTimestamp: "2026-12-25T11:28:40Z", count: 2}'
    guard 1 check parent -f helmreleases.json -f events.json --since 2026-12-25T11:28:50Z
    has "$output" 'cause: install timed out'
}
