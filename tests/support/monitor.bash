# shellcheck shell=bash
# What the tests of the monitor share. Each test has the cluster to itself, and plays into the namespace $NS.

begin_monitor_test() {
    require_cluster
    require curl
    cd "$BATS_TEST_TMPDIR" || return
    NS=test-$BATS_TEST_NUMBER
    MEMORY=memory-$BATS_TEST_NUMBER
    MONITORS=()
    kubectl create namespace "$MEMORY" >/dev/null
}

end_monitor_test() {
    { kill -KILL "${MONITORS[@]}" && wait "${MONITORS[@]}"; } 2>/dev/null || true
}

# play RECORDING [FLAG...]
play() {
    lab play "$RECORDINGS/v1.6.3/$1/watch.jsonl" --namespace "$NS" "${@:2}"
}

# await_monitor FILE: sets $ADDRESS from its standard error, and waits until it is ready.
await_monitor() {
    eventually grep -qs 'listening on' "$1"
    ADDRESS=$(sed -n 's/.*listening on //p' "$1")
    eventually get /readyz >/dev/null
}

# start_monitor [FLAG...]: sets $MONITOR. All copies add to the file "log".
# The recordings grow older each day, and the default --retain would forget the releases that they delete.
start_monitor() {
    ERRORS=errors-${#MONITORS[@]}
    kubectl-remguard monitor --listen 127.0.0.1:0 --monitor-namespace "$MEMORY" --retain 36500d "$@" \
        >>log 2>"$ERRORS" </dev/null 3>&- &
    MONITOR=$!
    MONITORS+=("$MONITOR")
    await_monitor "$ERRORS"
}

# stop_monitor [PID]
stop_monitor() {
    kill -TERM "${1-$MONITOR}"
    wait "${1-$MONITOR}" || fail "the monitor ended with status $?" "$(cat errors-*)"
}

get() {
    curl --silent --fail --noproxy '*' --max-time 20 "http://$ADDRESS$1"
}

# has_metric NAME VALUE [RELEASE [REASON]]
has_metric() {
    get /metrics | grep -xF "remguard_$1{namespace=\"$NS\",name=\"${3-app}\"${4+,reason=\"$4\"}} $2" >/dev/null
}

# A line for each line of the log about this test's releases.
logged() {
    jq -r --arg namespace "$NS" 'select(.namespace == $namespace) | "\(.name) \(.event) \(.reason) \(.total)"' log
}

stored() {
    kubectl get configmaps -n "$MEMORY" -o json | jq -r '.items[].data.lines' | grep -F "\"$NS\""
}

is_stored() {
    stored | grep -F "$1" >/dev/null
}

expire_events() {
    kubectl delete events --all -n "$NS" >/dev/null
}

# ask STATUS COMMAND [ARGUMENT...]: with this test's releases and memory.
ask() {
    guard "$@" -n "$NS" --monitor-namespace "$MEMORY"
}
