#!/usr/bin/env bats
# A long JSON List is read one item at a time, through a window that moves.

load ../support/helpers

setup_file() {
    "$ROOT/tests/lab/fleet.py" 400 "$BATS_FILE_TMPDIR" --no-yaml --no-events
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/helmreleases.json" list.json
}

# reads_as_its_items FILE
reads_as_its_items() {
    jq -c '.items[]' "$1" >items.json
    guard 1 check -f items.json -o json
    local expected=$output
    same "$(field '.summary | "\(.releases) \(.teardown)"')" '400 8'
    guard 1 check -f "$1" -o json
    same "$output" "$expected"
    INPUT=<(cat "$1") guard 1 check -f - -o json
    same "$output" "$expected"
}

line_of_release() {
    grep -n '^        {' list.json | sed -n "$1s/:.*//p"
}

@test "a long List gives the answer of its items, indented or not" {
    reads_as_its_items list.json
    jq -c . list.json >compact.json
    reads_as_its_items compact.json
}

@test "an item or a run of blanks may be longer than the window" {
    jq '.items[100, 101, 399].spec.values.long = ("x" * 600000)' list.json >large.json
    reads_as_its_items large.json
    { head -n "$(($(line_of_release 200) - 1))" list.json && printf '%2000000s' '' && tail -n "+$(line_of_release 200)" list.json; } >blank.json
    reads_as_its_items blank.json
}

@test "a fault far into a long List is refused with its own line" {
    local line
    line=$(line_of_release 250)
    sed "$((line + 1))s/:/ /" list.json >broken.json
    refused "broken.json:$((line + 1)): this is not valid JSON" check -f broken.json
    sed "$((line - 1))s/,/,,/" list.json >commas.json
    refused "commas.json:$((line - 1)): this is not valid JSON" check -f commas.json
    sed "$((line - 1))s/,//" list.json >no-comma.json
    refused "no-comma.json:$line: this is not valid JSON" check -f no-comma.json
    jq --indent 4 '.items[249].status.history = 7' list.json >mistyped.json
    refused "mistyped.json:$line: " check -f mistyped.json
    head -n "$((line + 3))" list.json >cut.json
    refused 'cut short' check -f cut.json
}
