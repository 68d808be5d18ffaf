#!/usr/bin/env bats
# A folder of -f: unrelated files stop nothing, and nothing that may be evidence is dropped in silence.

load ../support/helpers

setup() {
    use_recording clean-install
    mkdir dump
    cp helmreleases.json events.json dump/
}

@test "it is read to any depth and through links, each folder once, without its hidden files" {
    mkdir -p deep/a/b deep/.git
    mv dump/helmreleases.json deep/a/b/
    ln -s ../dump deep/linked
    ln -s .. deep/a/loop
    echo '{"kind": "HelmRelease"' >deep/.git/broken.json
    # Folders that all link to one another would take for ever if each path were followed.
    local from to
    for from in {1..12}; do
        mkdir "deep/f$from"
        for to in {1..12}; do ln -s "../f$to" "deep/f$from/$to"; done
    done
    # The system follows at most 40 links in one path.
    mkdir deep/ring{0..59}
    for from in {0..59}; do ln -s "../ring$(((from + 1) % 60))" "deep/ring$from/next"; done
    guard 0 check -f deep --strict --event-ttl 1000000h
    same "$stderr" ''
}

@test "unrelated files are counted in one line" {
    echo '["nodes is forbidden"]' >dump/errors.json
    echo '{"kind": "Status", "status": "Failure", "message": "pods is forbidden"}' >dump/pods.json
    echo '{"kind": "PodList", "items": [' >dump/cut.json
    printf '# Notes\n\n    kind: HelmRelease\n' >dump/README.md
    gzip -c events.json >dump/old.gz
    guard 0 check -f dump
    same "$stderr" 'remguard: dump: skipped 5 unrelated files (dump/README.md, ...)'
}

@test "a broken file that may hold evidence is refused" {
    local name
    for name in events.json saved.txt; do
        head -c 2500 events.json >dump/$name
        refused "dump/$name:" check -f dump
        cp events.json dump/$name
    done
    echo '{"kind": "Status", "status": "Failure", "message": "events is forbidden"}' >dump/events.json
    refused 'this is an error from the API server' check -f dump
}

@test "a FIFO or a link to nowhere is never a pass, and hides no finding" {
    local command
    mkfifo dump/pipe.json
    ln -s missing dump/more
    for command in check 'lint --disable install-uninstalls'; do
        # shellcheck disable=SC2086
        guard 2 $command -f dump
        has "$stderr" 'cannot read dump/more (a link that leads nowhere) and dump/pipe.json (a FIFO'
    done
    guard 1 check -f dump -f "$RECORDINGS/v1.6.3/teardown-once/helmreleases.json"
}

# Root may enter any folder, unless it gives up the capabilities for that.
as_an_ordinary_user() {
    if [ "$(id -u)" -eq 0 ]; then setpriv --bounding-set=-dac_override,-dac_read_search "$@"; else "$@"; fi
}

@test "a folder that can't be entered or listed is never a pass" {
    local mode
    mkdir dump/closed && cp events.json dump/closed/notes.md
    for mode in 600 100; do
        chmod $mode dump/closed
        run -2 as_an_ordinary_user "$REMGUARD" check -f dump </dev/null
        chmod 700 dump/closed
        has "$output" 'cannot read dump/closed (Permission denied)'
    done
}
