#!/usr/bin/env bats
# The formats for CI, and hostile text in each format.

load ../support/helpers

setup() {
    require xmllint
    use_recording child-teardown
}

xpath() {
    xmllint "${@:2}" --xpath "$1" - <<<"$output"
}

# status_of COMMAND_LINE: its exit status where there is a finding.
status_of() {
    [[ $1 == check* || $1 == lint* ]] && echo 1 || echo 0
}

@test "junit has a case for each release" {
    guard 1 check -f . -o junit --ignore cluster-other
    same "$(xpath 'concat(//testsuite/@tests, " ", //testsuite/@failures, " ", //testsuite/@skipped, " ", count(//testcase))')" '7 2 1 7'
    has "$(xpath 'string(//testcase[@name="cluster-cni"]/failure)')" 'torn down once' 'cause: install timed out'
}

@test "junit shows what could not be checked as an error" {
    guard 2 check -f helmreleases.json cluster-dns typo --strict -o junit
    same "$(xpath 'count(//error)')" 2
    refused 'cannot read missing' check -f missing --report junit=report.xml
    same "$(xmllint --xpath 'string(//error/@message)' report.xml)" 'cannot read missing: No such file or directory'
}

@test "github annotates the findings first" {
    guard 1 check -f helmreleases.json metrics -o github
    same "$output" <<'END'
::error title=teardown child-teardown/metrics-agent (child of metrics)::child-teardown/metrics-agent (child of metrics): torn down once (inferred from its counters), ready now%0Acause: not known; the failure's message is in its Events, and none of those was read%0Ablind spot: no Events were given, so a remediation before the latest change of spec, chart or values would not show; add those of kubectl get events -o json
::notice title=remguard check::1 of 2 releases in helmreleases.json was remediated. More: kubectl remguard explain child-teardown/metrics-agent -f helmreleases.json
::notice title=remguard check::2 releases have a blind spot; kubectl remguard list names them.
END
}

@test "markdown has a row for each release that isn't clean" {
    guard 1 check -f . metrics -o markdown
    same "$output" <<'END'
### remguard check

1 of 2 releases in this folder was remediated. More: kubectl remguard explain child-teardown/metrics-agent -f .

| Object | Result | Details |
|---|---|---|
| child-teardown/metrics-agent (child of metrics) | **teardown** | torn down once at 11:28:49 UTC, ready now<br>cause: install timed out after 9s waiting for Deployment/metrics-agent |
END
}

@test "html is one page with a lane for each release, children under their parent" {
    guard 1 check -f . -o html
    same "$(xpath '//div[@class="lane"]/div[1]/@title' --html | cut -d/ -f2 | tr -d '"' | xargs)" \
        'cluster cluster-cni cluster-dns metrics metrics-agent cluster-other cluster-unrelated'
    same "$(xpath 'count(//h3)' --html)" 3
    same "$(xpath 'count(//div[@class="lane"]//i[@class="point teardown"])' --html)" 3
    lacks "$output" '<script' 'src=' '<link' 'url('
}

@test "html tells of an uninstall before a harmless retry" {
    guard 0 list -f "$RECORDINGS/v1.6.3/retry-install" -f "$RECORDINGS/v1.6.3/renamed" -o html
    same "$(xpath '//h3/@class' --html | xargs)" 'class=uninstall class=retry'
}

@test "the html of explain says what the uninstall deleted" {
    guard 0 explain metrics-agent -f . -o html
    same "$(xpath 'string(//li)' --html)" 'post-delete hook Job/metrics-agent-post-delete deletes volumes (by the command it runs)'
    has "$(xpath 'string(//details)' --html)" 'Helm uninstall remediation'
}

@test "--report writes more formats beside the normal output" {
    guard 1 check -f helmreleases.json --report junit=a.xml --report=json=b.out --report html=c.html
    has "$output" '3 of 7 releases'
    same "$(cat a.xml)" "$(kubectl-remguard check -f helmreleases.json -o junit)"
    same "$(jq .summary.teardown b.out)" 3
    has "$(cat c.html)" '</html>'
    refused '--report takes FORMAT=FILE' check -f . --report junit
}

make_hostile() {
    HOSTILE=$'<script>alert(1)</script> ]]> " \' & | [a](http://b) `c` %0A \e[2J \a \u009b \u202e end'
    edit events.json '(.items[] | select(.reason == "InstallFailed")).message = "Helm install failed: \($text)\n::error::x BROKEN"' \
        --arg text "$HOSTILE"
    edit helmreleases.json '(.items[] | select(.metadata.name == "cluster-cni")).metadata
        |= (.labels["helm.toolkit.fluxcd.io/name"] = $text)' --arg text "$HOSTILE"
    LC_ALL=C sed -i 's/BROKEN/\xff\xc0/' events.json
}

@test "hostile text brings no control character or broken UTF-8 into any format" {
    LC_ALL=C.UTF-8 make_hostile
    local command
    for command in check 'check -o json' 'check -o junit' 'check -o github' 'check -o markdown' 'check -o html' \
        'list -o wide' 'explain cluster-cni'; do
        # shellcheck disable=SC2086
        run "-$(status_of "$command")" kubectl-remguard $command -f helmreleases.json -f events.json
        has "$output" 'alert(1)'
        lacks "$output" $'\e' $'\a' $'\xc2\x9b' $'\xe2\x80\xae' $'\n::error::x'
        iconv -f UTF-8 -t UTF-8 <<<"$output" >/dev/null
    done
}

@test "hostile text stays text in JSON, XML, HTML, Markdown and GitHub's commands" {
    LC_ALL=C.UTF-8 make_hostile
    local files=(-f helmreleases.json -f events.json cluster-cni)
    guard 1 check "${files[@]}" -o json
    has "$(field '.releases[0].cause')" "$HOSTILE"
    guard 1 check "${files[@]}" -o junit
    has "$(xpath 'string(//failure)')" "<script>alert(1)</script> ]]> \" ' &"
    guard 1 check "${files[@]}" -o html
    same "$(xpath 'count(//script)' --html)" 0
    guard 1 check "${files[@]}" -o markdown
    has "$output" '&lt;script&gt;' '\| \[a\](http\://b) \`c\`'
    guard 1 check "${files[@]}" -o github
    same "$(grep -c '^::error' <<<"$output")" 1
    has "$output" '%250A' 'http%3A//b'
}

@test "the suggested command is safe to paste" {
    jq '.items |= map(select(.metadata.name == "cluster-other") | .metadata.name = "a$(touch hit)'"'"'")' \
        helmreleases.json >'odd file.json'
    guard 1 check -f 'odd file.json'
    run -0 sh -c "kubectl-remguard ${output##*More: kubectl remguard}"
    [ ! -e hit ]
}

@test "no format prints a release's values or a Secret's data" {
    edit helmreleases.json '.items[].spec.values.password = "hunter2"'
    local command data
    data=$(jq -r '.items[0].data.release[:40]' storage.json)
    for command in 'check -o json' 'check -o html' 'explain cluster-cni' 'explain cluster-cni -o html' lint 'lint -o sarif'; do
        # shellcheck disable=SC2086
        run "-$(status_of "$command")" kubectl-remguard $command -f helmreleases.json -f storage.json
        has "$output" cluster-cni
        lacks "$output" hunter2 "$data"
    done
}

@test "JSON says why a run was not whole" {
    guard 1 check -f helmreleases.json -o json
    same "$(field 'has("problem"), .problem')" $'true\nnull'
    local command
    for command in check lint; do
        guard 1 $command -f helmreleases.json cluster-cni typo -o json
        same "$(field .problem)" 'no HelmRelease typo in helmreleases.json'
        refused 'cannot read missing' $command -f missing --report json=report.json
        same "$(cat report.json)" '{"schemaVersion":1,"problem":"cannot read missing: No such file or directory"}'
    done
}

@test "junit's names are unique, and the same in each run" {
    jq '.items[1] | range(3) as $n | .metadata.uid = "uid-\($n)"' helmreleases.json >thrice.json
    guard 1 check -f thrice.json --deleted -o junit
    same "$(xpath '//testcase/@name')" $' name="cluster-cni (deleted)"\n name="cluster-cni (deleted 2)"\n name="cluster-cni"'
}

@test "each result of SARIF has a relative file" {
    local uri='.runs[0].results[0].locations[0].physicalLocation | "\(.artifactLocation.uri) \(.region.startLine > 1)"'
    INPUT=helmreleases.json guard 1 lint -f - cluster-cni -o sarif
    same "$(field "$uri")" 'helmreleases/child-teardown/cluster-cni false'
    guard 1 lint -f <(cat helmreleases.json) cluster-cni -o sarif
    same "$(field "$uri")" 'helmreleases/child-teardown/cluster-cni false'
    guard 1 lint -f "$(pwd -P)/helmreleases.json" cluster-cni -o sarif
    same "$(field "$uri")" 'helmreleases.json true'
    refused 'cannot read missing' lint -f missing --report sarif=report.sarif
    same "$(jq '.runs[0].invocations[0].executionSuccessful' report.sarif)" false
}

@test "no output overwrites an input or another output" {
    cp "$KUBECONFIG" config
    ln -s helmreleases.json link
    ln -s new dangling
    local before flags
    before=$(cat helmreleases.json events.json controller.log config | cksum)
    while read -r flags; do
        # shellcheck disable=SC2086
        INPUT=events.json refused 'would overwrite' $flags
    done <<'END'
check -f helmreleases.json --report junit=link
check -f missing -f . --report junit=./helmreleases.json
check -f helmreleases.json --logs controller.log --report json=controller.log
check -f - --report json=events.json
check -f helmreleases.json --report json=new --report junit=./new
lint -f helmreleases.json --rendered a=controller.log --report json=controller.log
check -f helmreleases.json --report json=new --report junit=dangling
check -f helmreleases.json --logs . --report json=controller.log
check -A --record new --report json=new
watch -A --record new --logs new -- true
watch -A --record config -- ./config
check -A --kubeconfig config --record config
END
    same "$(cat helmreleases.json events.json controller.log config | cksum)" "$before"
    [ ! -e new ]
    rm dangling
    run -2 sh -c 'kubectl-remguard check -f helmreleases.json --report json=out >out'
    guard 1 check -f . --report json=report.json --report junit=/dev/null --report html=/dev/null
    guard 1 check -f . --report json=report.json
}

@test "a value in a controller's message reaches no format" {
    local message command
    message=$(jq -r 'map(select(.origin == "controller" and (.message | test("kind Secret.*patch: Invalid value"))))[0].message' \
        "$ROOT/tests/fixtures/messages.json")
    has "$message" CANARY
    edit events.json '(.items[] | select(.reason == "InstallFailed")).message = $message' --arg message "$message"
    jq -c --arg message "$message" 'select(.name == "cluster-cni") | .msg = "failed to run '"'install'"' action" | .error = $message' \
        controller.log >failed.log
    # As a record of an earlier release holds it: whole.
    jq -c --arg message "$message" '(.. | objects | select(.reason == "InstallFailed")).message = $message' \
        "$ROOT/tests/fixtures/record-v1.jsonl" >record.jsonl
    for command in check 'check -o json' 'check -o junit' 'check -o github' 'check -o markdown' 'check -o html' \
        'list -o wide' 'explain cluster-cni' 'explain app'; do
        # shellcheck disable=SC2086
        run "-$(status_of "$command")" kubectl-remguard $command -f helmreleases.json -f events.json -f failed.log -f record.jsonl
        has "$output" 'with kind Secret' 'Invalid value'
        lacks "$output" Q0F CANARY 771
    done
}
