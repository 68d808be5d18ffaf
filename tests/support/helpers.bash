# shellcheck shell=bash
# What every test file loads.

bats_require_minimum_version 1.7.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export ROOT
export RECORDINGS=$ROOT/tests/recordings
export REMGUARD=${REMGUARD:-$ROOT/build/kubectl-remguard}
PATH=$(dirname "$REMGUARD"):$ROOT/.tools/first:$PATH:$ROOT/.tools/bin
# No test may reach the user's own cluster. Those that start one set this again.
export KUBECONFIG=${LAB_KUBECONFIG:-$ROOT/tests/fixtures/no-cluster.kubeconfig}
export KUBECACHEDIR=$BATS_RUN_TMPDIR/kube-cache
export XDG_CACHE_HOME=${BATS_TEST_TMPDIR:-$BATS_RUN_TMPDIR}/cache
unset KUBECTL_PATH NO_COLOR REMGUARD_QUIET KUBERNETES_SERVICE_HOST

is_installed() {
    command -v "$1" >/dev/null && [[ $1 != yq || $(yq --version) == *mikefarah* ]]
}

# require PROGRAM...
require() {
    local program
    for program; do
        is_installed "$program" && continue
        if [ -n "${CI-}" ]; then
            echo "$program is missing; run scripts/setup test" >&2
            return 1
        fi
        echo "# !!! SKIPPED: $program is missing; run scripts/setup test" >&3
        skip "$program is missing"
    done
}

# guard STATUS ARGUMENT...: runs the plugin, which must end with STATUS. Sets $output and $stderr.
guard() {
    local wanted=$1
    shift
    run --separate-stderr "$REMGUARD" "$@" <"${INPUT:-/dev/null}"
    # The date is left out of today's times only.
    output=$(sed -E 's/ UTC on [0-9-]{10}/ UTC/g' <<<"$output")
    [ "$status" -eq "$wanted" ] || fail "exit status $status, not $wanted" "$output" "$stderr"
}

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# same ACTUAL [EXPECTED]: the expected text comes on standard input if it isn't given.
same() {
    diff -u --label expected --label actual <(printf '%s\n' "${2-$(cat)}") <(printf '%s\n' "$1")
}

# has TEXT PART...
has() {
    local part
    for part in "${@:2}"; do
        [[ $1 == *"$part"* ]] || fail "expected to find: $part" "in: $1" || return
    done
}

lacks() {
    local part
    for part in "${@:2}"; do
        [[ $1 != *"$part"* ]] || fail "did not expect: $part" "in: $1" || return
    done
}

# refused MESSAGE ARGUMENT...: exit status 2, the message on standard error, and no report.
refused() {
    guard 2 "${@:2}" && has "$stderr" "$1" && same "$output" ''
}

# field FILTER: of the JSON in $output. A failure is printed, so that it can't pass for an empty result.
field() {
    jq --null-input --raw-output "input | ($1)" <<<"$output" || echo 'JQ FAILED'
}

# A line for each release of the JSON report in $output.
verdicts() {
    field '.releases[] | "\(.name) \(.verdict) \(.state) \(.teardowns) \(.rollbacks)"'
}

blind_spots() {
    field '[.releases[].blindSpots[].id] | unique | join(" ")'
}

# use_recording NAME: copies it into the test's own folder and goes there.
use_recording() {
    local folder=$RECORDINGS/$1
    [ -d "$folder" ] || folder=$RECORDINGS/v1.6.3/$1
    cd "$BATS_TEST_TMPDIR" && cp "$folder"/* .
}

# edit FILE FILTER [JQ_ARGUMENT...]
edit() {
    jq "${@:3}" "$2" "$1" >"$1.new" && mv "$1.new" "$1"
}

# cap_memory MEGABYTES: for the rest of the test. A sanitizer reserves far more address space, and has its own cap.
cap_memory() {
    if [ -n "${SANITIZED-}" ]; then
        export ASAN_OPTIONS=exitcode=99:quarantine_size_mb=1:hard_rss_limit_mb=$1
    else
        ulimit -v "${1}000"
    fi
}

# eventually COMMAND...: waits up to a minute for it to succeed.
eventually() {
    local end=$((SECONDS + 60))
    until "$@"; do
        [ "$SECONDS" -lt "$end" ] || fail "never succeeded: $*" || return
        sleep 0.1
    done
}

# on_a_terminal COMMAND_LINE: prints all that it writes there.
on_a_terminal() {
    TERM=xterm script -qec "$1" /dev/null
}
