#!/usr/bin/env bats
# A guard that couldn't look never passes.

load ../support/helpers

setup() {
    require kubectl
    use_recording clean-install
}

teardown() {
    [ -z "${SERVER-}" ] || kill "$SERVER"
}

# serve FAULT: a loopback server that answers the real kubectl badly.
serve() {
    "$ROOT/tests/support/faulty_server.py" "$1" helmreleases.json >port 3>&- &
    SERVER=$!
    eventually test -s port
    FLAGS=(-A --server "http://127.0.0.1:$(cat port)")
}

@test "no kubectl" {
    run -2 env PATH=/nowhere "$REMGUARD" check -A
    has "$output" 'cannot run kubectl: No such file or directory'
}

@test "no server" {
    refused 'in context nowhere: The connection to the server 127.0.0.1:1 was refused' check -A
    refused 'The connection to the server' watch -A -- touch started
    [ ! -e started ]
}

@test "a broken kubeconfig, and a context that isn't there" {
    echo '{' >config
    refused 'cannot read the kubeconfig' check -A --kubeconfig config
    refused 'typo' check -A --context typo
}

@test "the faulty server's honest answer passes" {
    serve none
    guard 0 check "${FLAGS[@]}"
}

@test "a server that never answers" {
    serve silent
    refused 'cannot list' check "${FLAGS[@]}" --request-timeout 1s
}

@test "a reply that is cut short, empty, or an error on a later page" {
    local fault message
    while read -r fault message; do
        serve "$fault"
        refused "$message" check "${FLAGS[@]}"
        kill "$SERVER" && SERVER= && rm port
    done <<'END'
dropped cannot list HelmReleases
truncated the input is cut short
empty the server's reply is cut short
expired-page Expired
failing-events cannot list Events
END
}

@test "a kubectl that hangs is ended" {
    printf '#!/bin/sh\necho $$ >pid\necho "open https://example.invalid to log in" >&2\nexec sleep 600\n' >hanging
    chmod +x hanging
    KUBECTL_PATH=./hanging refused 'timed out, with no answer for 6s' check -A --request-timeout 1
    has "$stderr" 'kubectl says: open https://example.invalid to log in'
    run ! kill -0 "$(cat pid)"
}

@test "a long read shows progress on a terminal" {
    serve slow
    has "$(on_a_terminal "kubectl-remguard check ${FLAGS[*]}")" 'objects so far' $'\r\e[K' '0 of 1 release'
}
