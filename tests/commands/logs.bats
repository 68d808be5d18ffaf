#!/usr/bin/env bats
# The controller's log in its many forms, and Events from a webhook or in great numbers.

load ../support/helpers

setup() {
    # From the HelmRelease alone, this teardown can't be seen.
    use_recording teardown-once--then-upgraded
}

@test "--logs takes prefixes, timestamps, foreign lines and CRLF" {
    {
        echo 'Found 2 pods, using pod/helm-controller-1'
        echo 'W1225 11:26:06.000000 1 warnings.go:70] {not json'
        sed 's|^|[pod/helm-controller-1/manager] 2026-12-25T11:26:06.763000000Z |; s/$/\r/' controller.log
    } >messy.log
    INPUT=messy.log guard 1 check -f helmreleases.json --logs - -o json
    same "$(verdicts) [$(blind_spots)]" 'app teardown ready 1 0 []'
    tr '\n' '\r' <controller.log >one-line.log
    guard 1 check -f helmreleases.json --logs one-line.log
    guard 1 check -f helmreleases.json -f messy.log
}

# as_log ENCODING: the log as people have it.
as_log() {
    case $1 in
    console) jq -r '"\(.ts)\t\(.level | ascii_upcase)\t\(.msg)\t\(del(.ts, .level, .msg))"' ;;
    prefixed-console) as_log console | sed 's|^|[pod/a/manager] 2026-12-25T12:00:00.1Z |' ;;
    flux) jq -r '"\(.ts) \(.level) \(.controllerKind)/\(.name).\(.namespace) - \(.msg) \(.error // "")"' ;;
    indented) jq . ;;
    array) jq -s . ;;
    docker) jq -c '{log: (tojson + "\n"), stream: "stderr"}' ;;
    loki) jq -s '{data: {result: [{stream: {}, values: (map(["1", tojson]) | reverse)}]}}' ;;
    elastic) jq -cs '{hits: {hits: map({_source: .})}}' ;;
    console-in-export) as_log console | jq -Rc '{MESSAGE: .}' ;;
    labelled) jq -r '"\(.ts) {pod=\"a\"} \(tojson)"' ;;
    labelled-csv) jq -r '["{pod=\"a\"}", tojson] | @csv' ;;
    coloured) as_log console | sed 's/\tINFO\t/\t\x1b[34mINFO\x1b[0m\t/' ;;
    syslog) as_log flux | sed 's/^/Dec 25 12:00:00 node a b c d e: /' ;;
    csv) jq -r '[.ts, tojson] | @csv' ;;
    esac
}

@test "the log in each encoding gives the same answer, by --logs, by -f and in a folder" {
    local encoding flags expected='app teardown ready 1 0 []'
    mkdir dump && cp helmreleases.json dump/
    for encoding in console prefixed-console flux indented array docker loki elastic console-in-export csv \
        labelled labelled-csv coloured syslog; do
        as_log $encoding <controller.log >dump/logs.txt
        for flags in '-f helmreleases.json --logs dump/logs.txt' '-f helmreleases.json -f dump/logs.txt' '-f dump' \
            '-f dump --logs controller.log'; do
            # shellcheck disable=SC2086
            guard 1 check $flags -o json
            same "$encoding $flags: $(verdicts) [$(blind_spots)]$stderr" "$encoding $flags: $expected"
        done
    done
}

@test "a log in a form that can't be read is no unrelated file" {
    local filter
    mkdir dump && cp helmreleases.json dump/
    for filter in '.message = .msg | del(.msg)' '.ts = 1'; do
        jq -c "$filter" controller.log >dump/logs.txt
        guard 2 check -f dump
        has "$stderr" 'dump/logs.txt (a log in an unknown form)'
    done
}

@test "objects that follow a log in one file are read, and a cut one is refused" {
    cat controller.log helmreleases.json >both
    guard 1 check -f both
    { cat controller.log && jq -c . helmreleases.json | head -c 500; } >both
    refused 'the input is cut short' check -f both
}

@test "a webhook's payloads count once beside the Events, and cover nothing" {
    jq -c '.items[] | {involvedObject, severity: "info", timestamp: .lastTimestamp, message, reason,
        metadata: {revision: "1.0.0"}}' events.json >posted.jsonl
    guard 1 check -f helmreleases.json -f posted.jsonl -o json
    same "$(verdicts) $(blind_spots)" 'app teardown ready 1 0 no-events'
    jq -c '{headers: {}, body: tojson}' posted.jsonl >wrapped.jsonl
    guard 1 check -f helmreleases.json -f wrapped.jsonl
    guard 1 check -f helmreleases.json -f posted.jsonl -f wrapped.jsonl -f events.json -o json
    same "$(verdicts)" 'app teardown ready 1 0'
}

@test "a log as PowerShell saves it" {
    sed 's/$/\r/' controller.log | iconv -t UTF-16 >wide.log
    guard 1 check -f helmreleases.json --logs wide.log
    guard 1 check -f helmreleases.json -f wide.log
    { printf '\xfe\xff' && sed 's|^|[pod/a/manager] |' controller.log | iconv -t UTF-16BE; } >prefixed.log
    guard 1 check -f helmreleases.json --logs prefixed.log
}

@test "a log with no line of helm-controller's is exit 2" {
    jq -c '.controllerKind = "Kustomization"' controller.log >other.log
    refused "other.log has no line of helm-controller's" check -f helmreleases.json --logs other.log
    refused 'use --logs' check -f controller.log
}

@test "a log covers a release only if it reaches both its ends and holds lines about it" {
    use_recording clean-upgrades
    jq -c '.name = "other"' controller.log >other-shard.log
    jq -cs '.[(length / 2 | floor):][]' controller.log >late.log
    head -n 5 controller.log >early.log
    grep -v running controller.log >quiet.log
    local log
    for log in other-shard.log late.log early.log quiet.log; do
        guard 2 check -f helmreleases.json --logs $log --strict
    done
    guard 2 check -f helmreleases.json --logs other-shard.log --logs late.log --strict
    guard 0 check -f helmreleases.json --logs other-shard.log --logs controller.log --strict
}

@test "repeats of an uninstall with no install between them are one teardown" {
    jq -c '., (select(.msg | startswith("running '"'uninstall'"'")) | .ts |= sub("[0-9]{3}Z"; "999Z"))' \
        controller.log >repeated.log
    guard 1 check -f helmreleases.json --logs repeated.log --logs repeated.log -o json
    same "$(field '.releases[0].teardowns')" 1
}

@test "of endless distinct Events all are counted, and the first and the last are shown" {
    jq -c '.items[] | select(.reason == "InstallFailed") | range(1000) as $n
        | .metadata.name = "e\($n)" | .firstTimestamp = (1798200000 + $n | todate) | .lastTimestamp = .firstTimestamp' \
        events.json >many.json
    guard 0 list -f helmreleases.json -f many.json -o json
    same "$(field '.releases[0].evidence | "\(length) \(first.time) \(last.time)"')" \
        '32 2026-12-25T12:00:00Z 2026-12-25T12:16:39Z'
    same "$(field '.releases[0].failures')" 1000
}

@test "two logs with a hole between them cover nothing, and a whole one closes a watch's gap" {
    head -n 3 controller.log >first.log
    tail -n 3 controller.log >last.log
    guard 2 check -f helmreleases.json --logs first.log --logs last.log --strict
    use_recording clean-install
    echo '{"type":"ERROR","object":{}}' >>watch.jsonl
    guard 2 check -f watch.jsonl --strict
    guard 0 check -f watch.jsonl --logs controller.log --strict
}
