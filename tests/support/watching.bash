# shellcheck shell=bash
# What the tests of watch share. Each test has a namespace of its own, $NS.

begin_watch_test() {
    require_cluster
    cd "$BATS_TEST_TMPDIR" || return
    NS=test-$BATS_TEST_NUMBER
    # Every kubectl that this test's plugin starts inherits the mark.
    export REMGUARD_TEST_MARK=$BATS_TEST_TMPDIR
    # The command that replays a recording, up to its name.
    cat >play <<END
#!/bin/sh
recording=\$1
shift
exec "$ROOT/tests/lab/labctl.py" play "$LAB" "$RECORDINGS/v1.6.3/\$recording/watch.jsonl" --namespace $NS "\$@"
END
    chmod +x play
}

end_watch_test() {
    [ -z "${WATCH-}" ] || kill -KILL "$WATCH" 2>/dev/null || true
    eventually no_kubectl_is_left
}

no_kubectl_is_left() {
    local pid
    for pid in $(pgrep -f '[k]ubectl.* get --raw '); do
        ! grep -qzxF "REMGUARD_TEST_MARK=$BATS_TEST_TMPDIR" "/proc/$pid/environ" 2>/dev/null || return 1
    done
}

a_kubectl_runs() {
    ! no_kubectl_is_left
}

# in_background ARGUMENT...: starts a watch, and returns once it stands.
in_background() {
    kubectl-remguard watch -n "$NS" --record record.jsonl "$@" >out 2>errors </dev/null 3>&- &
    WATCH=$!
    eventually grep -qs events-listed record.jsonl
}

ends_with() {
    local status=0
    wait "$WATCH" || status=$?
    WATCH=
    output=$(cat out)
    [ "$status" -eq "$1" ] || fail "exit status $status, not $1" "$output" "$(cat errors)"
}

# replays_the_same STATUS [FLAG...]
replays_the_same() {
    local watched=$output
    guard "$1" check -f record.jsonl -o json "${@:2}"
    same "$output" "$watched"
}
