#!/usr/bin/env bats
# watch against a real API server, through a proxy that breaks.

load ../support/helpers
load ../support/cluster
load ../support/watching

setup() {
    begin_watch_test
    start_faulty_proxy
}

teardown() {
    end_watch_test
    stop_faulty_proxy
}

@test "with no fault, the proxy passes" {
    guard 0 watch -n "$NS" "$SERVER" --strict -- ./play clean-install
}

@test "a watch that is ended at once with no body has not been taken" {
    ./play clean-install
    echo 'empty watch=1' >fault
    refused 'ends the watch at once' watch -n "$NS" "$SERVER" -- touch started
    [ ! -e started ]
}

@test "if that begins later, the run is incomplete, and lists still show a teardown" {
    ./play teardown-once --to 4
    guard 2 watch -n "$NS" "$SERVER" -o json -- sh -c 'echo empty watch=1 >fault'
    has "$(field .problem)" 'cannot catch up' 'ends the watch at once'
    same "$(blind_spots)" watch-gap
    rm fault
    guard 1 watch -n "$NS" "$SERVER" -- sh -c 'echo empty watch=1 >fault && ./play teardown-once --from 4'
}

@test "Events that were lost for a while are a gap, and for good, exit 2" {
    in_background "$SERVER" --strict -o json
    ./play clean-install
    echo 'unavailable /events' >fault
    eventually grep -q 'cannot watch Events' errors
    echo 'expired /events?allowWatch' >fault
    eventually grep -q '"note":"gap"' record.jsonl
    rm fault
    kill -INT "$WATCH"
    ends_with 2
    has "$output" '"problem":null' 'the watch has a gap in its Events'
    replays_the_same 0
    guard 2 watch -n "$NS" "$SERVER" --timeout 1s -- sh -c 'echo unavailable /events >fault; sleep 60'
    has "$output" 'a gap in its Events'
}

@test "a list that hangs holds up neither a signal nor --timeout" {
    ./play clean-install
    in_background "$SERVER" --request-timeout 0 -- sh -c 'trap "touch told; exit 9" TERM
        echo hanging-list /helmreleases >fault; while :; do sleep 0.1; done'
    eventually test -e hangs
    kill -TERM "$WATCH"
    eventually test -e told
    ends_with 9
    has "$(cat errors)" 'cannot catch up'
    rm fault hangs
    guard 2 watch -n "$NS" "$SERVER" --request-timeout 0 --timeout 3s -- sh -c 'echo hanging-list /helmreleases >fault; sleep 600'
    [ -e hangs ]
}
