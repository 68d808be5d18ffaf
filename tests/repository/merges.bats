#!/usr/bin/env bats
# Merges that real controllers have run: lint --base names what they lost, and nothing that stood.

load ../support/helpers

@test "every recorded merge is foretold" {
    require kubectl helm yq git python3
    local cases=("$ROOT"/tests/recordings/merges/*.{yaml,json})
    GIT_CONFIG_GLOBAL=/dev/null run -0 "$ROOT/tests/support/merges.py" "$REMGUARD" "${cases[@]}"
    same "$output" "${#cases[@]} of ${#cases[@]} merges are right"
}

@test "building only what a change reaches finds what a full run does" {
    require kubectl helm git python3
    GIT_CONFIG_GLOBAL=/dev/null run -0 "$ROOT/tests/support/reach.py" "$REMGUARD" 1 16
    [[ $output =~ ^'16 of 16 are the same; '[1-9][0-9]*' have findings, '[1-9] ]]
}
