#!/usr/bin/env bats
# watch against a real API server, with recordings replayed into it frame by frame.

load ../support/helpers
load ../support/cluster
load ../support/watching

setup() {
    begin_watch_test
}

teardown() {
    end_watch_test
}

@test "it sees a teardown that the end state hides, announces it, and its record replays" {
    guard 1 watch -n "$NS" -o json --record record.jsonl -- sh -c './play teardown-once--then-upgraded &&
        kubectl delete events --all -n "$1" >/dev/null' - "$NS"
    same "$(verdicts) [$(blind_spots)]" 'app teardown ready 1 0 []'
    [[ $stderr =~ (^|$'\n')remguard:\ [0-9:]{8}\ UTC\ $NS/app:\ torn\ down\ once\;\ cause:\ install\ timed\ out ]]
    same "$(grep -vc 'has not finished' <<<"$stderr")" 1
    replays_the_same 1
    guard 0 check -n "$NS"
}

@test "a child's deletion by its parent's teardown is announced, and a record of the child alone keeps it" {
    guard 1 watch -n "$NS" child -o json --record record.jsonl -- ./play parent-teardown
    has "$stderr" "$NS/child (child of parent): deleted by the teardown of parent"
    same "$(field '[.releases[-1].uninstalls[].reason] | join(" ")')" parent-teardown
    replays_the_same 1
}

@test "a restart of the server in the middle is survived" {
    in_background -o json
    ./play child-teardown --to 60
    lab stop-apiserver
    eventually grep -q 'trying again' errors
    lab start-apiserver
    ./play child-teardown --from 60
    kill -INT "$WATCH"
    ends_with 1
    same "$(verdicts)" "$(output=$(kubectl-remguard list -f "$RECORDINGS/v1.6.3/child-teardown/watch.jsonl" -o json) verdicts)"
    replays_the_same 1
}

@test "410 Gone is survived by listing again, and the gap is stated" {
    ./play clean-install
    in_background -o json --strict
    kill -STOP "$WATCH"
    lab stop-apiserver
    lab start-apiserver
    kubectl delete hr app -n "$NS" --wait=false
    kubectl patch hr app -n "$NS" --type merge -p '{"metadata": {"finalizers": null}}' || true
    lab stop-apiserver
    lab start-apiserver --compact
    kill -CONT "$WATCH"
    eventually grep -q 'the watch has a gap' errors
    kill -TERM "$WATCH"
    ends_with 2
    same "$(verdicts) $(blind_spots)" 'app clean deleted 0 0 watch-gap'
    replays_the_same 0
}

@test "a server that is gone at the end is exit 2" {
    ./play clean-install
    guard 2 watch -n "$NS" -- "$ROOT/tests/lab/labctl.py" stop-apiserver "$LAB"
    lab start-apiserver
    has "$stderr" 'cannot catch up with the server'
    has "$output" 'the watch has a gap'
}

@test "a release deleted meanwhile is reported, and deleting one is no finding even if it gets stuck" {
    guard 1 watch -n "$NS" -o json -- ./play recreated
    same "$(verdicts | sort)" $'app clean ready 0 0\napp teardown deleted 1 0'
    sed -i "s/$NS/$NS-stuck/" play
    guard 0 watch -n "$NS-stuck" -o json -- ./play deletion-stuck
    same "$(verdicts)" 'app clean deleting 0 0'
}

@test "the command gets standard input and its arguments, and its failure comes first" {
    ./play teardown-once
    echo hello >input
    INPUT=input guard 7 watch -n "$NS" -- sh -c 'cat; echo "[$*]"; exit 7' - -n --strict
    has "$output" $'hello\n[-n --strict]\n' 'torn down once'
    has "$stderr" 'torn down once before the watch began'
    run -127 kubectl-remguard watch -n "$NS" -- ./missing
    refused 'no command follows' watch -n "$NS" --
}

@test "the command gets the terminal" {
    ./play clean-install
    has "$(on_a_terminal "kubectl-remguard watch -n $NS -- sh -c 'test -t 0 && test -t 1 && echo has-terminal'")" \
        has-terminal '0 of 1 release'
}

@test "a signal goes to the command, and the report still comes" {
    ./play clean-install
    in_background -- sh -c 'trap "exit 9" TERM; touch started; while :; do sleep 0.1; done'
    eventually test -e started
    kill -TERM "$WATCH"
    ends_with 9
    has "$output" '0 of 1 release'
}

@test "after a kill no kubectl is left, and the record is read with its cut stated" {
    in_background
    ./play teardown-once
    eventually grep -q 'uninstall remediation' record.jsonl
    eventually a_kubectl_runs
    kill -KILL "$WATCH"
    eventually no_kubectl_is_left
    printf '{"type":"MODIFIED","object":{"apiVer' >>record.jsonl
    guard 1 check -f record.jsonl -o json
    same "$(blind_spots)" record-cut
    has "$stderr" 'the record is cut short'
}

@test "--until-ready waits for a release that doesn't exist yet, and for its children" {
    in_background cluster --until-ready --timeout 2m -o json
    ./play child-teardown
    ends_with 1
    same "$(field '[.releases[].state] | join(" ")')" 'ready ready ready ready ready'
}

@test "--until-ready names the release that holds up the others" {
    ./play not-started
    guard 2 watch -n "$NS" waiting --until-ready --timeout 1s
    has "$stderr" "timed out before the releases were Ready: $NS/no-chart is progressing: HelmChart"
    guard 2 watch -n "$NS" absent --until-ready --timeout 1s
    has "$stderr" "no HelmRelease $NS/absent"
    has "$(on_a_terminal "kubectl-remguard watch -n $NS waiting --timeout 1s")" "0 of 1 ready"
}

@test "--until-ready ends at a stall" {
    guard 2 watch -n "$NS" app --until-ready -- ./play retry-install-only
    has "$stderr" "will not become Ready: $NS/app is stalled"
}

@test "--fail-fast and --timeout end the command" {
    guard 1 watch -n "$NS" --fail-fast -- sh -c './play rollback-once; exec sleep 600'
    # The watch may end before the rollback does.
    grep -qE 'rolled back once|a rollback began' <<<"$stderr"
    guard 1 watch -n "$NS" --fail-fast -- touch started
    [ ! -e started ]
    guard 2 watch -n "$NS" --fail-on teardown --timeout 1s -- sleep 600
    has "$stderr" 'the command was ended by --timeout 1s'
}

@test "the command doesn't start unless the releases may be watched" {
    ./play teardown-once
    allow "$NS" list helmreleases,events
    refused 'cannot watch HelmReleases in namespace' watch -n "$NS" --context limited -- touch started
    [ ! -e started ]
    allow "$NS" watch,list helmreleases
    guard 1 watch -n "$NS" --context limited -o json -- true
    same "$(blind_spots)" 'events-forbidden namespaces-forbidden'
}

@test "it stays with its context and with what it selected, whatever the command changes" {
    ./play teardown-once --to 4
    kubectl label hr app -n "$NS" suite=a
    cp "$KUBECONFIG" config
    KUBECONFIG=config guard 1 watch -n "$NS" -l suite=a --strict -- sh -c './play teardown-once --from 4 &&
        kubectl label hr app -n "$1" suite- && kubectl config use-context limited' - "$NS"
    has "$output" '1 of 1 release in context lab was remediated'
    lacks "$stderr$output" cannot 'blind spot'
}

@test "an Event that says nothing doesn't stop it" {
    ./play clean-install
    echo '{"apiVersion": "v1", "kind": "Event", "metadata": {"name": "note"}, "involvedObject": {"kind": "HelmRelease"}}' >note.json
    guard 0 watch -n "$NS" -- kubectl create -n default -f note.json
}

@test "what arrives during a watch is in it, whatever the clocks say, and what was there before is not" {
    # The recordings are dated long ago, which is how a cluster looks to a client whose clock is ahead.
    ./play teardown-once--then-upgraded --to 4
    guard 1 watch -n "$NS" --since 0s --strict --record record.jsonl -o json -- ./play teardown-once--then-upgraded --from 4
    same "$(verdicts)" 'app teardown ready 1 0'
    replays_the_same 1 --since 0s
    guard 0 watch -n "$NS" --since 0s --strict -- kubectl patch hr app -n "$NS" --type merge -p '{"spec": {"interval": "7m"}}'
}

@test "a remediation that takes long is announced while it runs, and when it ends" {
    in_background
    ./play teardown-once --to "$(grep -n -m 1 "Running 'uninstall'" "$RECORDINGS/v1.6.3/teardown-once/watch.jsonl" | cut -d: -f1)"
    eventually grep -q 'a teardown began and has not finished' errors
    ./play teardown-once --from "$(grep -n -m 1 "Running 'uninstall'" "$RECORDINGS/v1.6.3/teardown-once/watch.jsonl" | cut -d: -f1)"
    eventually grep -q 'torn down once' errors
    kill -INT "$WATCH"
    ends_with 1
    same "$(wc -l <errors)" 2
}

# teardown_events FROM TO: creates an Event for each of those teardowns of the release "app".
teardown_events() {
    jq -n --arg ns "$NS" --arg uid "$(kubectl get hr app -n "$NS" -o 'jsonpath={.metadata.uid}')" "range($1; $2)"' as $n
        | (1798200000 + $n | todate) as $time | {apiVersion: "v1", kind: "Event", metadata: {name: "e\($n)", namespace: $ns},
        involvedObject: {kind: "HelmRelease", name: "app", namespace: $ns, uid: $uid}, reason: "UninstallSucceeded",
        message: "Helm uninstall remediation for release app succeeded", firstTimestamp: $time, lastTimestamp: $time}' |
        kubectl create --validate=false -f - >/dev/null
}

@test "it goes on counting and announcing past the Events that it shows" {
    ./play clean-install
    in_background
    teardown_events 0 139
    eventually grep -q 'torn down 139 times' errors
    teardown_events 139 140
    eventually grep -q 'torn down 140 times' errors
}

@test "odd objects that the API server accepts make only their own releases unknown" {
    ./play clean-install
    kubectl create namespace "$NS-odd"
    local release='{"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": "%s"},
        "spec": {"interval": "1m", "chartRef": {"kind": "HelmChart", "name": "a"}, %s}}'
    # shellcheck disable=SC2059
    {
        printf "$release" retries '"install": {"remediation": {"retries": 9223372036854775807}}'
        printf "$release" timeout '"timeout": "99999999h"'
        printf "$release" counted '"suspend": true'
        printf "$release" deep "\"values\": {\"a\": $(printf '[%.0s' {1..1200})$(printf ']%.0s' {1..1200})}"
        echo '{"apiVersion": "v1", "kind": "Event", "metadata": {"name": "odd"}, "count": -1,
            "involvedObject": {"kind": "HelmRelease", "name": "counted", "namespace": "'"$NS-odd"'"}}'
    } >odd.json
    guard 0 watch -n "$NS" --strict -- kubectl create -n "$NS-odd" -f odd.json
    guard 0 check -n "$NS"
    guard 2 check -n "$NS-odd" -o json --record record.jsonl
    same "$(field '.releases[] | "\(.name) \(.verdict): \(.cause[:70])"')" <<'END'
counted unknown: Event odd: count is out of range
deep unknown: it has no status: no controller has seen it, or the input is a manifes
retries unknown: HelmRelease retries: spec.install.remediation.retries is out of range
timeout unknown: HelmRelease timeout: spec.timeout is out of range
END
    replays_the_same 2
    kubectl delete -n "$NS-odd" -f odd.json
}

@test "with standard error closed, no announcement lands in the record" {
    ./play teardown-once
    run -1 sh -c 'kubectl-remguard watch -n "$1" --record record.jsonl -- true 2>&-' - "$NS"
    jq -e . record.jsonl >/dev/null
}
