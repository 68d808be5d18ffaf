#!/usr/bin/env bats
# lint's rules, on charts rendered by Helm and on the recordings.

load ../support/helpers

CHARTS=$ROOT/tests/charts

setup() {
    require helm yq
    cd "$BATS_TEST_TMPDIR" || return
}

findings() {
    field '[.findings[] | "\(.severity):\(.rule)"] | join(" ")'
}

# lint_json ARGUMENT...: for an input whose findings aren't known beforehand. The exit status must match them.
lint_json() {
    run --separate-stderr "$REMGUARD" lint -o json "$@" </dev/null
    same "$status" "$(field 'if any(.findings[]; .severity != "note") then 1 else 0 end')"
}

# story STATUS CHART [HELM_ARGUMENT...]: pipes the tenant's release of that chart in, with the chart given.
story() {
    helm template "$CHARTS/tenant" -n tenant-a --set "releases={$2}" "${@:3}" >tenant.yaml
    helm template "$2" "$CHARTS/$2" -n tenant-a --include-crds >chart.yaml
    INPUT=tenant.yaml guard "$1" lint --rendered "$2=chart.yaml" -o json
}

# release NAME SPEC: a HelmRelease, with its spec in flow style.
release() {
    yq -P <<<"{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: $1, namespace: apps}, spec: $2}"
    echo ---
}

@test "monitoring: a post-delete Job deletes volumes, and the child is allowed longer than its parent" {
    story 1 monitoring
    same "$(findings)" 'error:teardown-destroys-data warning:install-uninstalls warning:child-outlasts-parent'
    has "$output" 'destroys volumes: post-delete hook Job/cleanup deletes volumes (by the command it runs)' \
        'without end' 'it waits 10m for its child monitoring-system, which may take 15m'
    story 0 monitoring --set retry=true
    same "$(findings)" 'note:child-outlasts-parent'
    story 0 monitoring --set retry=true,timeout=20m
    same "$(findings)" ''
}

@test "etcd, the object store and the CNI are errors, until they retry" {
    local chart rule ground
    while read -r chart rule ground; do
        story 1 "$chart"
        same "$(findings)" "error:$rule warning:install-uninstalls"
        has "$output" "$ground"
        story 0 "$chart" --set retry=true
        same "$(findings)" ''
    done <<'END'
etcd teardown-destroys-data EtcdCluster/etcd declares storage
object-store teardown-destroys-data pre-delete hook Job/purge may delete volumes (by its role, Role/purge)
network teardown-removes-cni DaemonSet/agent mounts the CNI folders
END
}

@test "the gateway loses only a Secret, which is a warning" {
    story 1 gateway
    same "$(findings)" 'warning:install-uninstalls warning:teardown-destroys-data'
    INPUT=tenant.yaml guard 0 lint --rendered gateway=chart.yaml --fail-on error
    story 0 gateway --set retry=true
    same "$(findings)" ''
}

@test "releases with the same policy lose only time, if all that they hold can be judged" {
    local chart
    for chart in info ingress; do
        story 0 $chart
        same "$(findings)" note:install-uninstalls
    done
    story 1 dashboard
    same "$(findings)" warning:install-uninstalls
    has "$output" 'not checked: ScrapeTarget/dashboard'
    INPUT=tenant.yaml guard 0 lint --rendered dashboard=chart.yaml --harmless '*/ScrapeTarget'
}

@test "a chart that wasn't given is not checked, and never safe" {
    run -1 sh -c "helm template '$CHARTS/tenant' -n tenant-a --set 'releases={info}' | kubectl-remguard lint"
    same "$output" <<'END'
standard input:16: warning: tenant-a/info: an install that fails or takes over 10m is uninstalled and tried again without end, and a failed upgrade is rolled back without end; what that deletes was not checked [install-uninstalls]

Add this to tenant-a/info, for install-uninstalls:
  # cost: a failed upgrade is then no longer rolled back; needs helm-controller 1.4.5 or later
  spec:
    install:
      strategy:
        name: RetryOnFailure
        retryInterval: 1m
    upgrade:
      strategy:
        name: RetryOnFailure
        retryInterval: 1m
Or, to keep rollbacks, set only install.remediation.retries: 0 and upgrade.remediation.retries: 3; a failed install then stalls until it is forced.

not checked (tenant-a/info): its chart's source is not among the manifests; add it and --fetch, or --charts DIR or --rendered NAME=FILE
1 release in standard input: 0 errors, 1 warning, 0 notes; 1 chart not checked.
END
    release app '{}' >app.yaml
    guard 0 lint -f app.yaml
    guard 2 lint -f app.yaml --strict
}

@test "each policy gives its findings, and each finding's fix clears it" {
    local spec expected rule retry='strategy: {name: RetryOnFailure}'
    while IFS='|' read -r spec expected; do
        release app "{${spec//RETRY/$retry}}" >app.yaml
        guard "$((${#expected} > 0))" lint -f app.yaml -o json
        same "$spec: $(findings)" "$spec: $expected"
        local report=$output
        for rule in $(field '.findings[].rule'); do
            jq -r --arg rule "$rule" '.findings[] | select(.rule == $rule).fix' <<<"$report" >fix.yaml
            has "$(cat fix.yaml)" '# cost: '
            lacks "$(cat fix.yaml)" 'strategy: uninstall'
            yq 'select(.kind) * load("fix.yaml")' app.yaml >fixed.yaml
            lint_json -f fixed.yaml
            lacks "$(findings)" "$rule"
            local retries='select(.kind) | [.spec.install.remediation.retries // 0, .spec.upgrade.remediation.retries // 0]'
            same "$(yq "$retries" fixed.yaml)" "$(yq "$retries" app.yaml | head -n 2)"
            jq -r --arg rule "$rule" '.findings[] | select(.rule == $rule).fixKeepingRollbacks // empty' <<<"$report" >fix.yaml
            [ -s fix.yaml ] || continue
            yq 'select(.kind) * load("fix.yaml")' app.yaml >fixed.yaml
            guard 0 lint -f fixed.yaml -o json
            same "$(field '.judged[0].upgrade.remedy')" "$(jq -r '.judged[0].upgrade.remedy | if . then "rollback" else . end' <<<"$report")"
        done
    done <<'END'
|
upgrade: {remediation: {retries: 3}}|
upgrade: {remediation: {strategy: uninstall}}|
uninstall: {keepHistory: true}|
install: {RETRY, remediation: {retries: -1}}, upgrade: {RETRY, remediation: {retries: -1, strategy: uninstall}}|
install: {remediation: {retries: 3}}|warning:install-uninstalls
install: {remediation: {retries: -1}}, upgrade: {remediation: {retries: -1}}|warning:install-uninstalls
upgrade: {remediation: {retries: 1, strategy: uninstall}}|warning:upgrade-uninstalls
upgrade: {remediation: {retries: -1}}|warning:endless-remediation
install: {RETRY}|warning:retry-install-only
install: {remediation: {remediateLastFailure: true}}|error:never-reinstalled warning:install-uninstalls
install: {remediation: {retries: -1, remediateLastFailure: true}}|warning:install-uninstalls
install: {remediation: {retries: 3}}, uninstall: {keepHistory: true}|error:never-reinstalled warning:install-uninstalls
install: {replace: true, remediation: {retries: 3}}, uninstall: {keepHistory: true}|warning:install-uninstalls
install: {remediation: {retries: 1, remediateLastFailure: true}}, uninstall: {keepHistory: true}|error:never-reinstalled warning:install-uninstalls
install: {RETRY}, upgrade: {remediation: {retries: 3, strategy: uninstall}}|error:never-reinstalled warning:upgrade-uninstalls warning:retry-install-only
chart: {spec: {chart: ./charts/cilium}}, install: {remediation: {retries: 3}}|error:teardown-removes-cni warning:install-uninstalls
releaseName: kube-ovn, install: {remediation: {retries: 3}}|error:teardown-removes-cni warning:install-uninstalls
chartRef: {name: cilium-policies}, install: {remediation: {retries: 3}}|warning:install-uninstalls
END
}

@test "children chained by dependsOn add up, and the fix clears it" {
    { release a '{timeout: 4m}' && release b '{timeout: 4m, dependsOn: [{name: a}]}' &&
        release c '{timeout: 3m, dependsOn: [{name: b}, {name: a}]}' && release d '{timeout: 9m}'; } >children.yaml
    release parent '{timeout: 10m, upgrade: {remediation: {retries: 1}}}' >parent.yaml
    guard 1 lint -f parent.yaml --rendered apps/parent=children.yaml -o json
    same "$(findings)" warning:child-outlasts-parent
    has "$output" 'the dependsOn chain of its children c, b and a, which may take 11m'
    field '.findings[0].fix' >fix.yaml
    yq 'select(.kind) * load("fix.yaml")' parent.yaml >fixed.yaml
    guard 0 lint -f fixed.yaml --rendered parent=children.yaml -o json
    same "$(findings)" ''
    sed -i '/namespace: apps/d; s/- name: \([ab]\)/- {name: \1, namespace: apps}/' parent.yaml children.yaml
    guard 1 lint -f parent.yaml --rendered parent=children.yaml
    has "$output" 'may take 11m'
    local spec
    for spec in 'waitStrategy: {name: legacy}' 'install: {disableWait: true}, upgrade: {disableWait: true}'; do
        release parent "{$spec}" >parent.yaml
        guard 0 lint -f parent.yaml --rendered parent=children.yaml -o json
        same "$(findings)" ''
    done
}

@test "a child's tests and retries take time, and one that doesn't wait takes none" {
    release parent '{timeout: 10m, upgrade: {remediation: {retries: 1}}}' >parent.yaml
    local spec expected
    while IFS='|' read -r spec expected; do
        release child "{$spec}" >child.yaml
        lint_json -f parent.yaml --rendered parent=child.yaml
        same "$(field '.findings[].message | capture("may take (?<time>[^,]*)").time')" "$expected"
    done <<'END'
timeout: 6m|
timeout: 6m, test: {enable: true}|12m
timeout: 6m, test: {enable: true, timeout: 1m}|
timeout: 6m, upgrade: {remediation: {retries: 2}}|18m
timeout: 1h, install: {disableWait: true}, upgrade: {disableWait: true}|
END
}

@test "the advice is only what the API version and the controller can do" {
    release app '{install: {strategy: {name: RetryOnFailure}, remediation: {retries: 3}}, upgrade: {strategy: {name: RetryOnFailure}}}' |
        sed 's,/v2$,/v2beta2,' >old.yaml
    guard 1 lint -f old.yaml -o json
    same "$(findings)" warning:install-uninstalls
    same "$(field '.findings[0].fix' | yq -o json -I 0)" '{"spec":{"install":{"remediation":{"retries":0}}}}'
}

@test "a child counts by what its own chart would lose, whatever its strategy" {
    release parent '{install: {remediation: {retries: 1}}}' >parent.yaml
    release child '{install: {strategy: {name: RetryOnFailure}}, upgrade: {strategy: {name: RetryOnFailure}}}' >child.yaml
    guard 1 lint -f parent.yaml --rendered parent=child.yaml -o json
    same "$(findings)" warning:install-uninstalls
    guard 0 lint -f parent.yaml --rendered parent=child.yaml --rendered child=<(helm template "$CHARTS/info") -o json
    same "$(findings)" note:install-uninstalls
    guard 1 lint -f parent.yaml --rendered parent=child.yaml --rendered child=<(helm template "$CHARTS/etcd") -o json
    has "$(field '.findings[0].message')" 'destroys volumes: child apps/child: EtcdCluster/etcd'
    refused '--rendered typo: there is no HelmRelease of that name' lint -f parent.yaml --rendered typo=child.yaml
    refused 'values.yaml holds no Kubernetes object' lint -f parent.yaml --rendered "parent=$CHARTS/tenant/values.yaml"
    refused 'given twice' lint -f parent.yaml --rendered parent=child.yaml --rendered parent=child.yaml
    guard 0 lint -f parent.yaml --rendered parent=child.yaml --rendered apps/parent=<(helm template "$CHARTS/info")
    refused '/dev/null is empty' lint -f parent.yaml --rendered parent=/dev/null
}

@test "every teardown in the drawn recordings is foretold, and none where both actions retry" {
    local folder foretold=0 retrying=0
    for folder in "$RECORDINGS"/drawn-*/*/; do
        lint_json -f "$folder/helmreleases.json"
        if jq -e '.releases[0].teardowns > 0' "$folder/truth.json" >/dev/null; then
            has "$(findings)" -uninstalls
            foretold=$((foretold + 1))
        elif jq -e '.items[0].spec | .install.strategy and .upgrade.strategy' "$folder/helmreleases.json" >/dev/null; then
            same "$(findings)" ''
            retrying=$((retrying + 1))
        fi
    done
    [ "$foretold" -gt 10 ]
    [ "$retrying" -gt 0 ]
}

@test "the feature gate, --disable and the annotation silence rules" {
    release app '{install: {remediation: {retries: 3}}}' >app.yaml
    guard 0 lint -f app.yaml --default-retry-on-failure
    guard 0 lint -f app.yaml --disable install-uninstalls
    has "$output" '1 silenced'
    refused '"typo" is no rule' lint -f app.yaml --disable typo
    local annotation wanted complaint
    while IFS='|' read -r wanted annotation complaint; do
        yq "select(.kind) | .metadata.annotations.\"remguard/ignore\" = \"$annotation\"" app.yaml >noted.yaml
        guard "$wanted" lint -f noted.yaml
        same "$stderr" "$complaint"
    done <<'END'
0|never-reinstalled, install-uninstalls: it is stateless|
1|never-reinstalled: other|
1|install-uninstalls|remguard: apps/app: remguard/ignore silences nothing without a reason: "RULE[,RULE]: reason"
1|typo: why|remguard: apps/app: remguard/ignore names "typo", which is no rule
END
}

@test "a finding has the real line, in YAML and in JSON" {
    use_recording child-teardown
    yq -P -o yaml helmreleases.json >helmreleases.yaml
    local file line
    for file in helmreleases.json helmreleases.yaml; do
        guard 1 lint -f $file -o json
        same "$(field '[.findings[].line] | unique | length')" 6
        for line in $(field '.findings[] | select(.rule == "install-uninstalls").line'); do
            has "$(sed -n "${line}p" $file)" remediation
        done
    done
}

@test "in a directory, templates are counted and other files are skipped" {
    mkdir -p repo/a repo/b
    cp -r "$CHARTS/tenant" repo/
    release app '{}' >repo/a/app.yaml
    release app '{install: {remediation: {retries: 1}}}' >repo/b/app.yaml
    cp "$CHARTS/tenant/templates/releases.yaml" repo/loose.yaml
    echo 'a: [' >repo/broken.yaml
    echo 'words' >repo/README.md
    guard 1 lint -f repo
    has "$output" 'repo/b/app.yaml:8: warning' '2 releases in repo'
    same "$stderr" "remguard: skipped 2 Helm templates of HelmReleases (repo/loose.yaml, ...); -f on a chart's folder renders it"
    { cat repo/b/app.yaml && echo '{{- if .Values.more }}'; } >repo/half.yaml
    guard 1 lint -f repo
    has "$output$stderr" '2 releases in repo' 'skipped 3 Helm templates of HelmReleases (repo/half.yaml'
    printf 'kind: HelmRelease\nspec:\n  values:\n    text: "{{ .Alert }}"\n  install: [\n' >repo/c.yaml
    refused 'repo/c.yaml:6: this is not valid YAML' lint -f repo
    printf 'kind: HelmRelease\nspec:\n  values:\n    text: {{ $labels.instance }} is down\n' >repo/c.yaml
    refused 'repo/c.yaml:4: ' lint -f repo
    release app '{timeout: "${TIMEOUT:=10m}"}' >repo/c.yaml
    refused 'pipe the file through flux envsubst' lint -f repo
}

@test "--allow-empty passes a chart with no HelmRelease, but not a failed helm" {
    helm template "$CHARTS/info" >info.yaml
    refused 'no HelmRelease in info.yaml' lint -f info.yaml
    guard 0 lint -f info.yaml --allow-empty
    run -2 sh -c 'helm template missing 2>/dev/null | kubectl-remguard lint --allow-empty'
}

@test "SARIF, JUnit, GitHub and Markdown" {
    require xmllint
    release app '{install: {remediation: {retries: 3}}}' >'my app.yaml'
    guard 1 lint -f './my app.yaml' -o sarif --report junit=a.xml --report github=b.txt --report markdown=c.md
    same "$(field '.runs[0].results[] | [.ruleId, .level, (.locations[0].physicalLocation | .artifactLocation.uri, .region.startLine)] | join(" ")')" \
        'install-uninstalls warning my%20app.yaml 8'
    same "$(field '[.runs[0].tool.driver.rules[] | select(.shortDescription.text and .fullDescription.text and .help.text).id] | join(" ")')" \
        "$(kubectl-remguard lint --rules | grep -o '^[a-z-]\+' | xargs)"
    same "$(xmllint --xpath 'string(//testcase[failure]/@name)' a.xml)" install-uninstalls
    has "$(cat b.txt)" '::warning file=my app.yaml,line=8,title=warning install-uninstalls apps/app::' 'not checked'
    has "$(cat c.md)" '| **warning install-uninstalls** |' 'name: RetryOnFailure'
    refused 'lint has no format "html"' lint -o html
}

@test "control bytes between JSON's tokens, which cJSON takes for space, keep the lines right" {
    printf '{"kind": "HelmRelease", "metadata": {"name": "a"}, "spec": {"values": [1\0, {\0}, [\1]],\n' >odd.json
    printf '"install": {\n"remediation": {"retries": 1\0\0}}}}' >>odd.json
    guard 1 lint -f odd.json -o json
    same "$(field '.findings[0].line')" 3
}

@test "a release that a watch saw deleted is not linted" {
    guard 1 lint -f "$RECORDINGS/v1.6.3/recreated/watch.jsonl"
    has "$output" '1 release in'
}
