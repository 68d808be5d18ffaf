#!/usr/bin/env bats

load ../support/helpers

holds() {
    "$ROOT/tests/support/properties.py" "$REMGUARD" "$@"
}

@test "the order of objects changes nothing" {
    holds order
}

@test "their repetition changes nothing" {
    holds repetition
}

@test "YAML in place of JSON changes nothing" {
    require yq
    holds yaml --seeds 30
}

@test "more evidence never makes a verdict milder, or a count lower" {
    holds more-evidence
}

@test "part of the evidence never counts more than happened" {
    holds part-of-the-evidence --seeds 200
}
