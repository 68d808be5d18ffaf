#!/usr/bin/env bats
# Files as users bring them give the clean file's answer. Anything else is refused, with the place.

load ../support/helpers

setup() {
    require yq kubectl
    use_recording child-teardown
    jq -s '{apiVersion: "v1", items: (map(.items) | add), kind: "List"}' helmreleases.json events.json >all.json
    yq -P -o yaml all.json >all.yaml
    CLEAN=$(kubectl-remguard list -f all.json -o json)
    has "$CLEAN" '"teardown":3'
}

# reads_clean COMMAND...: what it prints gives the clean answer.
reads_clean() {
    "$@" >variant
    guard 0 list -f variant -o json && same "$output" "$CLEAN"
}

encoded() {
    sed 's/$/\r/' "$2" | iconv -t "$1"
}

with_mark() {
    printf '\xef\xbb\xbf' && cat "$@"
}

@test "CRLF, a byte order mark and UTF-16" {
    local file
    for file in all.json all.yaml; do
        reads_clean encoded UTF-8 $file
        reads_clean with_mark $file
        reads_clean encoded UTF-16 $file
    done
    cat helmreleases.json events.json >both.json
    reads_clean with_mark both.json
    reads_clean encoded UTF-16 both.json
}

@test "every shape of JSON" {
    reads_clean jq -c . all.json
    reads_clean jq --tab '.items[]' all.json
    reads_clean jq -jc '.items[]' all.json
    reads_clean jq .items all.json
    reads_clean jq -s . helmreleases.json events.json
    reads_clean jq '{kind, items: [.]}' all.json
    reads_clean jq -r '.items[] | "---", tojson' all.json
    reads_clean jq -r '.items[] | tojson, "---"' all.json
    reads_clean jq '.items[].metadata.managedFields = [{fieldsV1: {"f:status": {"f:installFailures": {}}}}]' all.json
}

@test "typed lists whose items have no kind, with the list's kind first or last" {
    local typed='{kind: (.items[0].kind + "List"), apiVersion: .items[0].apiVersion, items: (.items | map(del(.kind, .apiVersion)))}'
    reads_clean jq "$typed" helmreleases.json events.json
    reads_clean jq -S "$typed" helmreleases.json events.json
    cp variant typed.json
    reads_clean yq -P -p json -o yaml typed.json
}

@test "every shape of YAML" {
    reads_clean yq '.items[] | split_doc' all.yaml
    reads_clean yq '.items' all.yaml
    reads_clean yq '.. style="flow"' all.yaml
    reads_clean sh -c "printf -- '# nothing\n---\n---\n# still nothing\n---\n'; cat all.yaml; printf -- '...\n---\n'"
}

@test "kubectl's kyaml" {
    local kubectl
    # kubectl has it from 1.34, and the first on PATH may be older.
    for kubectl in $(type -ap kubectl); do
        KUBECTL_KYAML=true "$kubectl" annotate --local -f all.json a=b -o kyaml >printed && break
    done
    has "$(head -n 2 printed)" $'---\n{'
    reads_clean cat printed
}

@test "anchors and merge keys, across the items of a List" {
    cat >merged.yaml <<'END'
kind: List
items:
- &first
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: &metadata {name: a, namespace: apps}
  spec: {install: &policy {remediation: {retries: 5}}, upgrade: *policy}
  status: &status {installFailures: 2, lastAttemptedReleaseAction: install}
- metadata: {name: b, <<: *metadata}
  <<: *first
  status: {<<: [{installFailures: 3}, *status]}
END
    guard 1 check -f merged.yaml -o json
    same "$(verdicts)" $'a teardown progressing 2 0\nb teardown progressing 3 0'
}

@test "zone offsets and fractions in times and durations" {
    reads_clean sed -E 's/T11(:[0-9:]{5})Z/T13\1.000000+02:00/g; s/"9s"/"0.15m"/' all.json
    reads_clean sed -E 's/T11(:[0-9:]{5})Z/T06\1-05:00/g; s/: 9s$/: 0h0m9000ms/' all.yaml
}

@test "events.k8s.io/v1, and the same Events dumped twice" {
    jq '.items |= map({apiVersion: "events.k8s.io/v1", kind, metadata, reason, note: .message,
        regarding: .involvedObject, eventTime: (.firstTimestamp | sub("Z"; ".000000Z")), deprecatedLastTimestamp: null}
        + if .count > 1 then {series: {count, lastObservedTime: .lastTimestamp}} else {} end)' events.json >modern.json
    reads_clean cat helmreleases.json modern.json
    reads_clean cat all.json modern.json events.json
    edit modern.json '(.items[] | select(.reason == "UninstallSucceeded")).series
        = {count: 4, lastObservedTime: "2026-12-25T11:40:00.5Z"}'
    guard 1 check -f helmreleases.json -f modern.json cluster-cni
    has "$output" 'torn down 4 times, last at 11:40:00 UTC'
}

@test "v2beta2, other kinds, and Flux 1's HelmRelease" {
    reads_clean sed 's|helm.toolkit.fluxcd.io/v2"|helm.toolkit.fluxcd.io/v2beta2"|' all.json
    reads_clean cat storage.json truth.json all.json
    reads_clean jq '.items += [.items[0] | .apiVersion = "helm.fluxcd.io/v1" | .metadata.name = "old"]' all.json
    refused 'no HelmRelease in events.json' check -f events.json
}

@test "one release pictured several times keeps its worst and its latest" {
    local before=$RECORDINGS/v1.6.3/teardown-once after=$RECORDINGS/v1.6.3/teardown-once--then-upgraded
    guard 1 check -f "$after/helmreleases.json" -f "$before/helmreleases.json" -o json
    same "$(verdicts)" 'app teardown ready 1 0'
}

@test "a file that isn't there is refused" {
    refused 'cannot read missing: No such file' check -f missing
}

@test "keys are case-sensitive" {
    reads_clean jq '.items[] |= {Kind: "Pod", Status: {InstallFailures: 9}} + .' all.json
}

@test "kubectl's output for people is refused, with the command to run" {
    printf 'Name:         app\nNamespace:    apps\nKind:         HelmRelease\n' >described
    printf 'NAME   AGE   READY   STATUS\napp    5m    True    Helm install succeeded\n' >table
    refused 'described:1: this is the output of kubectl describe; save kubectl get helmreleases,events -o yaml' check -f described
    refused 'table:1: this is a table; save kubectl get' check -f all.json -f table
    encoded UTF-16 described >wide
    refused 'wide:1: this is the output of kubectl describe' check -f all.json -f wide
    echo 'some words' >prose
    refused 'prose:1: this is not a Kubernetes object' check -f prose
    gzip -k all.json
    refused 'this is not text' check -f all.json.gz
}

@test "an API error and a lone page are refused" {
    echo '{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Forbidden","message":"events is forbidden"}' >error.json
    refused 'error.json:1: this is an error from the API server, not the objects: Forbidden: events is forbidden' \
        check -f helmreleases.json -f error.json
    jq '.kind = "EventList" | .metadata.continue = "more"' events.json >page.json
    refused 'its last page is missing' check -f helmreleases.json -f page.json
    jq '.kind = "EventList" | .metadata.resourceVersion = "7"' events.json >other.json
    refused 'its last page is missing' check -f helmreleases.json -f page.json -f other.json
    jq '.kind = "EventList" | .items = []' events.json >last.json
    guard 1 check -f helmreleases.json -f last.json -f page.json
    jq '.kind = "HelmReleaseList" | .metadata.continue = "more"' helmreleases.json >page.json
    refused 'its last page is missing' lint -f page.json
}

@test "a List that is cut anywhere is refused" {
    local file size length
    for file in all.json all.yaml; do
        size=$(wc -c <$file)
        for length in $(seq 200 $((size / 60)) $((size - 12))) $((size - 4)); do
            head -c "$length" $file >"cut-$file"
            refused "cut-$file:" check -f "cut-$file"
        done
    done
    head -c 5000 all.json >cut.json
    refused "cut.json:$(($(wc -l <cut.json) + 1)): the input is cut short" check -f cut.json
}

@test "a single YAML release that lost its end is refused" {
    yq '.items[1]' all.yaml | sed '/installFailures/,$d' >cut.yaml
    refused 'cut.yaml:1: HelmRelease cluster-cni is cut short' check -f cut.yaml
}

@test "YAML files joined without a separator are refused" {
    { yq '.items[0]' all.yaml && yq '.items[1]' all.yaml; } >joined.yaml
    refused 'put a line "---" between them' check -f joined.yaml
}

@test "a needed field of the wrong type is named" {
    local change complaint
    while IFS='|' read -r change complaint; do
        jq ".items[1]$change" helmreleases.json >bad.json
        refused "HelmRelease cluster-cni: $complaint" check -f bad.json
        yq -P -o yaml bad.json >bad.yaml
        refused "HelmRelease cluster-cni: $complaint" check -f bad.yaml
    done <<'END'
.status.installFailures = "1"|status.installFailures must be a whole number
.status.installFailures = 1.5|status.installFailures must be a whole number
.kind = "helmrelease"|kind must be one of: HelmRelease
.apiVersion = "HELM.toolkit.fluxcd.io/v2"|apiVersion must start with helm.toolkit.fluxcd.io/
.status = []|status must be an object
.status.history = {}|status.history must be a list
.status.history[0].status = 5|status.history[0].status must be text
.status.conditions[1] = 5|status.conditions[1] must be an object
.status.conditions[0].status = "yes please"|status.conditions[0].status must be one of
.metadata.creationTimestamp = "2026-02-30T00:00:00Z"|metadata.creationTimestamp must be a time
.spec.timeout = "5 minutes"|spec.timeout must be a duration
.spec.install.remediation.remediateLastFailure = "true"|spec.install.remediation.remediateLastFailure must be true or false
.spec.install.strategy.name = "retry"|spec.install.strategy.name must be one of
END
    refused "bad.yaml:$(grep -n 'name: retry' bad.yaml | cut -d: -f1): " check -f bad.yaml
    jq '.items[0].count = "2"' events.json >bad.json
    refused 'count must be a whole number' check -f helmreleases.json -f bad.json
}

@test "an odd value that the API server accepts makes only its own release unknown" {
    local file change complaint
    while IFS='|' read -r file change complaint; do
        use_recording child-teardown
        edit "$file" "(.items[] | select((.involvedObject // .metadata).name == \"cluster-dns\")) |= ($change)"
        guard 1 check -f helmreleases.json -f events.json cluster-cni
        guard 0 check -f helmreleases.json -f events.json cluster-unrelated --strict --event-ttl 1000000h
        guard 2 check -f helmreleases.json -f events.json cluster-dns -o json
        same "$(verdicts)" 'cluster-dns unknown ready 0 0'
        has "$(field '.releases[0].cause')" "$file:" "$complaint is out of range"
    done <<'END'
helmreleases.json|.spec.install.remediation.retries = 9223372036854775807|spec.install.remediation.retries
helmreleases.json|.spec.timeout = "99999999h"|spec.timeout
helmreleases.json|.status.installFailures = -1|status.installFailures
events.json|.count = -1|count
END
}

@test "lint judges the other releases beside an odd one, and doesn't pass" {
    edit helmreleases.json '(.items[] | select(.metadata.name == "cluster-dns")).spec.timeout = "99999999h"'
    guard 1 lint -f helmreleases.json cluster-other
    same "$stderr" ''
    guard 2 lint -f helmreleases.json cluster-dns
    has "$stderr" 'HelmRelease cluster-dns: spec.timeout is out of range'
}

@test "Events with no kind, in any list or none" {
    local shape
    for shape in '.items' '.items[]' '{items}' '.'; do
        jq "del(.items[] | .kind, .apiVersion) | $shape" events.json >bare.json
        reads_clean cat helmreleases.json bare.json
    done
}

@test "a named file with nothing that we know in it is refused" {
    : >empty.json
    echo '{"a": 1}' >other.json
    echo '2026-12-25T11:26:06Z INFO started' >other.log
    local file
    for file in empty.json other.json other.log; do
        refused "$file holds no Kubernetes object and no line of helm-controller's log" check -f all.json -f $file
    done
    refused 'other.json holds no Kubernetes object' lint -f all.json -f other.json
    guard 1 check -f all.json -f storage.json
}

repeated() {
    head -c "$2" /dev/zero | tr '\0' "$1"
}

refused_under_a_cap() {
    cap_memory 1000
    refused "$1" check -f "$2"
}

@test "input past a limit is refused, under a cap of 1 GB on memory" {
    { printf '{"a":' && repeated '[' 2000000; } >deep.json
    { printf 'a: ' && repeated '[' 2000000; } >deep.yaml
    { printf '{"kind":"List","items":[{"a":"' && repeated x 17000000 && printf '"}]}'; } >large.json
    { printf 'a: ' && repeated x 17000000; } >large.yaml
    { printf 'a: [' && repeated x 3000000 | sed 's/x/1,/g' && printf ']'; } >many.yaml
    sed 's/^a:/{"a":/' many.yaml >many.json
    echo 'a0: &a0 [x, x, x, x, x, x, x, x, x]' >laughs.yaml
    local level
    for level in 1 2 3 4 5 6 7 8 9; do
        echo "a$level: &a$level [$(repeated x 9 | sed "s/x/*a$((level - 1)),/g")]" >>laughs.yaml
    done
    echo 'a: &a [*a]' >loop.yaml
    (refused_under_a_cap 'deep.json:1: JSON is nested deeper than the limit of 1000' deep.json)
    (refused_under_a_cap 'deep.yaml:1: YAML is nested deeper than the limit of 256' deep.yaml)
    (refused_under_a_cap 'large.json:1: an object is larger than the limit of 16 MiB' large.json)
    (refused_under_a_cap 'large.yaml:1: an object is larger than the limit of 16 MiB' large.yaml)
    (refused_under_a_cap 'more than the limit of 1000000 values' many.yaml)
    (refused_under_a_cap 'more than the limit of 1000000 values' many.json)
    (refused_under_a_cap 'laughs.yaml:7: YAML aliases expand past the limit' laughs.yaml)
    (refused_under_a_cap 'has no finished anchor' loop.yaml)
}

@test "an object as large as Kubernetes stores is read" {
    repeated x 3000000 >blob
    reads_clean jq --rawfile blob blob '.items[1].spec.values.blob = $blob' all.json
    cp variant large.json
    reads_clean yq -P -o yaml large.json
}
