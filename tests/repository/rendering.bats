#!/usr/bin/env bats
# lint renders a repository's charts with the real helm.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl helm yq git
    new_repository
    one_cluster
    chart charts/store <<END
{{- if or .Values.persist (.Values.global).persist }}
$(claim '{{ .Release.Name }}-{{ .Release.Namespace }}')
{{- end }}
END
}

# store [SPEC [CHART_FIELDS]]
store() {
    helm_release apps/db "$(chart_at ./charts/store "${2-}"), $RETRIES, ${1-}" | put apps/db.yaml
}

@test "a chart gets its release's name, namespace, values, valuesFrom and valuesFiles" {
    store
    guard 0 lint -f . --strict
    store 'values: {persist: true}, targetNamespace: far'
    guard 1 lint -f .
    has "$output" 'destroys volumes: PersistentVolumeClaim/far-db-far'
    put charts/store/persist.yaml 'persist: true'
    store 'releaseName: named' 'valuesFiles: [./charts/store/persist.yaml]'
    guard 1 lint -f .
    has "$output" PersistentVolumeClaim/named-apps
    object v1 ConfigMap apps/values 'data: {values.yaml: "persist: true", flag: "true"}' | put apps/values.yaml
    store 'valuesFrom: [{kind: ConfigMap, name: values}]'
    guard 1 lint -f .
    store 'valuesFrom: [{kind: ConfigMap, name: values}], values: {persist: false}'
    guard 0 lint -f .
    store 'valuesFrom: [{kind: ConfigMap, name: values, valuesKey: flag, targetPath: global.persist}], values: {global: {persist: false}}'
    guard 1 lint -f .
}

@test "a value at a targetPath has the type that Helm gives it" {
    local status text
    store 'valuesFrom: [{kind: ConfigMap, name: values, valuesKey: flag, targetPath: persist}]'
    while read -r status text; do
        object v1 ConfigMap apps/values "data: {flag: '$text'}" | put apps/values.yaml
        guard "$status" lint -f .
        same "$(helm template charts/store --set "persist=$text" | grep -c PersistentVolumeClaim)" "$status"
    done <<'END'
0 False
0 FALSE
0 Null
0 0
1 True
1 no
1 {false}
END
}

@test "postRenderers and commonMetadata change what is lost, for --rendered too" {
    local keep='{helm.sh/resource-policy: keep}' spec
    helm template db charts/store --set persist=true >../rendered.yaml
    for spec in "commonMetadata: {annotations: $keep}" \
        "postRenderers: [{kustomize: {patches: [{target: {kind: PersistentVolumeClaim}, patch: '- {op: add, path: /metadata/annotations, value: $keep}'}]}}]"; do
        store "values: {persist: true}, $spec"
        guard 0 lint -f . --strict
        INPUT=apps/db.yaml guard 0 lint --rendered db=../rendered.yaml
    done
    store 'values: {persist: true}'
    INPUT=apps/db.yaml guard 1 lint --rendered db=../rendered.yaml
}

# post_rendered CONTROLLER API SPEC [FLAG...]: the severity of the worst finding on ../rendered.yaml.
post_rendered() {
    store "$3"
    sed -i "s|fluxcd.io/v2\$|fluxcd.io/$2|" apps/db.yaml
    put ../controller.yaml "{apiVersion: apps/v1, kind: Deployment, metadata: {name: helm-controller},
        spec: {template: {spec: {containers: [{name: manager, image: 'helm-controller:$1'}]}}}}"
    kubectl-remguard lint -f apps/db.yaml -f ../controller.yaml --rendered db=../rendered.yaml -o json "${@:4}" |
        jq -r '.findings[0].severity'
}

@test "post-renderers reach a hook only where that controller sends them hooks" {
    put ../rendered.yaml '{apiVersion: batch/v1, kind: Job, metadata: {name: wipe, annotations: {helm.sh/hook: pre-delete}},
        spec: {template: {spec: {containers: [{name: a, command: [kubectl, delete, pvc, --all]}]}}}}'
    local drop="postRenderers: [{kustomize: {patches: [{target: {kind: Job}, patch: '{\$patch: delete, kind: Job, metadata: {name: wipe}}'}]}}]"
    local expected controller api more
    while read -r expected controller api more; do
        same "$controller $api $more: $(post_rendered "$controller" "$api" "$drop$more")" "$controller $api $more: $expected"
    done <<'END'
error v1.4.5 v2
error v1.4.5 v2 , postRenderStrategy: combined
note v1.5.3 v2
error v1.5.4 v2
note v1.6.0 v2
error v1.6.0 v2 , postRenderStrategy: nohooks
warning unknown v2
note unknown v2 , postRenderStrategy: separate
error unknown v2beta2
END
    same "$(post_rendered v1.6.0 v2 "$drop" --feature-gate UseHelm3Defaults)" error
}

@test "a field that the API version or the controller doesn't have keeps nothing" {
    local keep='annotations: {helm.sh/resource-policy: keep}' claim='apiVersion: v1, kind: PersistentVolumeClaim'
    put ../rendered.yaml "{$claim, metadata: {name: data}}"
    same "$(post_rendered v1.4.0 v2 "commonMetadata: {$keep}")" note
    same "$(post_rendered v1.3.0 v2 "commonMetadata: {$keep}")" error
    same "$(post_rendered v1.4.0 v2beta2 "commonMetadata: {$keep}")" error
    local merge="postRenderers: [{kustomize: {patchesStrategicMerge: [{$claim, metadata: {name: data, $keep}}]}}]"
    same "$(post_rendered v0.37.4 v2beta2 "$merge")" note
    same "$(post_rendered v1.3.0 v2beta2 "$merge")" error
    same "$(post_rendered unknown v2 "$merge")" error
}

@test "post-renderers that were not run, and only those, keep a finding from being a note" {
    put ../rendered.yaml '{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {helm.sh/hook: pre-install}}}'
    local images='postRenderers: [{kustomize: {images: [{name: a, newTag: b}]}}]'
    same "$(post_rendered unknown v2 "$images")" note
    same "$(post_rendered unknown v2 "$images" --no-build)" warning
}

@test "children are rendered in turn, and their findings point into the parent's template" {
    helm_release db "$(chart_at ./charts/store), $RETRIES, values: {persist: true}" | chart charts/tenant
    helm_release apps/tenant "$(chart_at ./charts/tenant), timeout: 10m, $RETRIES" | put apps/tenant.yaml
    guard 1 lint -f . -o json
    same "$(places | grep error)" "tenant error:teardown-destroys-data $(line_of apps/tenant.yaml remediation)
db error:teardown-destroys-data $(line_of charts/tenant/templates/all.yaml retries)"
    has "$output" 'child apps/db: PersistentVolumeClaim/db-apps' 'the fix belongs in the chart of its parent apps/tenant'
}

@test "a chart that installs itself without end is cut off" {
    helm_release 'NAME' "$(chart_at ./charts/again)" | sed 's/NAME/{{ .Release.Name }}x/' | chart charts/again
    helm_release apps/a "$(chart_at ./charts/again)" | put apps/a.yaml
    guard 2 lint -f . --strict
    has "$output" 'children go past the limit of 20 levels'
}

@test "--charts and --chart give charts, and a chart's folder is rendered with --values" {
    mv charts ../elsewhere
    helm_release db "chartRef: {kind: ExternalArtifact, name: platform-store}, $RETRIES, values: {persist: PERSIST}" |
        sed 's/PERSIST/{{ .Values.big }}/' | chart ../tenant
    put ../big.yaml 'big: true'
    guard 1 lint -f ../tenant -n a -o json
    has "$(unchecked)" 'HelmRelease/db: not checked: its chart is not in this repository'
    guard 0 lint -f ../tenant --charts ../elsewhere --strict
    local flag
    for flag in --charts=../elsewhere --chart=db=../elsewhere/store --chart='platform-*=../elsewhere/store'; do
        guard 1 lint -f ../tenant -n a --values ../big.yaml "$flag"
        has "$output" 'error: a/db' PersistentVolumeClaim/db-a
    done
    refused '--chart db: apps is neither a folder with a Chart.yaml nor an archive' lint -f ../tenant --chart db=apps
    refused "--values is for a chart's folder, and -f names none" lint -f . --values ../big.yaml
    put ../tenant/templates/broken.yaml '{{ fail "no" }}'
    refused 'cannot render ../tenant' lint -f ../tenant
}

@test "values that can't be known are stated, and keep the warning" {
    store 'valuesFrom: [{kind: Secret, name: elsewhere}]'
    guard 1 lint -f .
    has "$output" 'warning: apps/db' 'rendered without unknown values (apps/db): Secret/elsewhere'
    object v1 Secret apps/elsewhere 'stringData: {values.yaml: "ENC[AES256_GCM,data:abc]"}, sops: {mac: abc}' | put apps/secret.yaml
    guard 1 lint -f . -o json
    same "$(field '.judged[].unknownValues')" Secret/elsewhere
}

@test "values reach neither an argument list, nor an error, nor a file that others can read" {
    put charts/store/templates/fail.yaml '{{ fail (printf "bad password %s" .Values.password) }}'
    object v1 Secret apps/login 'stringData: {values.yaml: "password: hunter2"}' | put apps/secret.yaml
    store 'valuesFrom: [{kind: Secret, name: login}]'
    put ../bin/helm <<END
#!/bin/sh
echo "\$*" >>$BATS_TEST_TMPDIR/arguments
stat -c %a "\$TMPDIR"/* >>$BATS_TEST_TMPDIR/modes
exec $(command -v helm) "\$@"
END
    chmod +x ../bin/helm && mkdir ../tmp
    TMPDIR=$PWD/../tmp PATH=$PWD/../bin:$PATH guard 1 lint -f . --verbose
    has "$output" 'not checked (apps/db): its chart fails to render' 'bad password ***'
    lacks "$output$stderr$(cat ../arguments)" hunter2
    same "$(sort -u ../modes)" 700
}

@test "without helm a chart is not checked" {
    store 'values: {persist: true}'
    local kubectl
    kubectl=$(PATH=$ROOT/.tools/bin:$PATH command -v kubectl)
    run -2 env PATH=/nonexistent KUBECTL_PATH="$kubectl" "$REMGUARD" lint -f . --fail-on error --strict
    has "$output" 'not checked (apps/db): cannot run helm'
}

@test "a chart can't read files outside the repository through a link" {
    put ../private 'hunter2'
    ln -s ../../../private charts/store/private
    claim '{{ .Files.Get `private` | trim }}' | put charts/store/templates/leak.yaml
    store
    guard 1 lint -f . --verbose
    lacks "$output" hunter2
    rm -rf .git
    put .remguard.yaml 'chart: {db: charts/store}'
    guard 1 lint -f . --verbose
    has "$output" 'charts/store/private lies outside the repository'
}

@test "a dependency in the repository is rendered with its chart" {
    chart charts/app <<<''
    put charts/app/Chart.yaml '{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: store, version: 1.0.0, repository: "file://../store"}]}'
    helm_release apps/app "$(chart_at ./charts/app), $RETRIES, values: {store: {persist: true}}" | put apps/app.yaml
    guard 1 lint -f .
    has "$output" PersistentVolumeClaim/app-apps
    [ ! -e charts/app/charts ]
}

@test "a targetPath sets an element in the middle of a list" {
    claim '{{ range .Values.disks }}{{ .name }}{{ .size }}{{ end }}' | chart charts/store
    object v1 ConfigMap apps/values 'data: {name: x}' | put apps/values.yaml
    store "values: {disks: [{name: a, size: 1}, {name: b, size: 2}, {name: c, size: 3}]},
        valuesFrom: [{kind: ConfigMap, name: values, valuesKey: name, targetPath: 'disks[1].name'}]"
    guard 1 lint -f .
    has "$output" PersistentVolumeClaim/a1x2c3
}

@test "a chart can't read git's configuration, where CI keeps a token" {
    git config test.token hunter2
    claim 'data{{ print (.Files.Get `.git/config`) (.Files.Get `top/.git/config`) | regexFind `hunter.` }}' |
        put charts/store/templates/leak.yaml
    ln -s ../.. charts/store/top
    put charts/store/.helmignore top/charts/
    store
    guard 1 lint -f . --verbose
    has "$output" 'PersistentVolumeClaim/data has'
    guard 1 lint -f . --verbose --chart db=charts/store
    has "$output" '.git/config lies outside the repository'
    mv charts/store/{Chart.yaml,templates} . && rm -r charts
    helm_release apps/db "$(chart_at ./), $RETRIES" | put apps/db.yaml
    guard 1 lint -f clusters
    has "$output" 'PersistentVolumeClaim/data has'
}

@test "the cause of a failure is read from the log line of gcloud's kubectl" {
    local lead='E0101 10:00:00.000000 1 run.go:72] "command failed" err='
    put ../kubectl $'#!/bin/sh\ncat "$0.said" >&2\nexit 1' && chmod +x ../kubectl
    store
    put ../kubectl.said "$lead"'"no match for \"db\" in \"a: hunter2\""'
    KUBECTL_PATH=$PWD/../kubectl refused 'flux-system/apps: no match for "db" in ***' lint -f .
    put ../kubectl.said "$lead"$'<\n\tunmarshal errors:\n\t  line 5: a key is there twice\n\tdata: hunter2\n >'
    KUBECTL_PATH=$PWD/../kubectl refused 'flux-system/apps: unmarshal errors: line 5: a key is there twice' lint -f .
    lacks "$stderr" hunter2
}

@test "a value is masked if it starts like another, is a number or is in base64" {
    put charts/store/templates/fail.yaml '{{ fail (cat "bad" .Values.password .Values.pin (b64enc .Values.password) "end") }}'
    store 'values: {login: admin, password: admin-hunter2, pin: 98765432}'
    guard 1 lint -f .
    has "$output" 'bad *** *** ***== end'
}

@test "a broken file among valuesFiles is no pass, and values.yaml alone is the chart's own" {
    put charts/store/broken.yaml $'persist: true\nsizes: ['
    store '' 'valuesFiles: [./charts/store/broken.yaml]'
    guard 2 lint -f . --strict --fail-on error
    has "$output" "not checked (apps/db): its values file can't be read: ./charts/store/broken.yaml:"
    put charts/store/values.yaml 'persist: true'
    store '' 'valuesFiles: [values.yaml]'
    guard 1 lint -f .
    has "$output" PersistentVolumeClaim/db-apps
}

@test "a chart finds the APIs of Flux and of the Prometheus Operator" {
    chart charts/store <<END
{{- if not (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}{{ fail "no CRDs" }}{{ end }}
{{- if .Capabilities.APIVersions.Has "helm.toolkit.fluxcd.io/v2" }}
$(claim data)
{{- end }}
END
    store
    guard 1 lint -f .
    has "$output" PersistentVolumeClaim/data
}

@test "children that are told in one line are said to need their parents' charts changed" {
    helm_release '"{{ .Release.Name }}-db"' "$(chart_at ./charts/store), $RETRIES" | chart charts/tenant
    helm_release apps/a "$(chart_at ./charts/tenant)" | put apps/a.yaml
    helm_release apps/b "$(chart_at ./charts/tenant)" | put apps/b.yaml
    guard 0 lint -f . --fail-on error
    has "$output" $'apps/a-db and apps/b-db\n  the fix belongs in their parents\' charts'
}

@test "a file named - in .remguard.yaml is not standard input" {
    store
    claim from-file >./-
    put .remguard.yaml 'rendered: {db: "-"}'
    run -1 "$REMGUARD" lint -f . < <(claim from-input)
    has "$output" PersistentVolumeClaim/from-file
}

@test "settings and values that are no mapping are refused in those words" {
    put ../values.yaml 'persist=true'
    refused 'values.yaml:1: this is not a mapping of keys to values' lint -f charts/store --values ../values.yaml
    put .remguard.yaml '- strict'
    refused '.remguard.yaml:1: this is not a mapping of keys to values' lint -f .
}

@test "dependencies that multiply at each level are cut off" {
    local level needs
    for level in 1 2 3 4 5 6; do
        needs=$(printf "{name: level$((level + 1)), alias: a%s, repository: 'file://../level$((level + 1))'}," {1..40})
        put charts/level$level/Chart.yaml "{apiVersion: v2, name: level$level, version: 1.0.0, dependencies: [$needs]}"
    done
    chart charts/level7 <<<''
    helm_release apps/app "$(chart_at ./charts/level1), $RETRIES" | put apps/app.yaml
    guard 1 lint -f .
    has "$output" 'its chart has over the limit of 1000 dependencies'
}

@test "--charts takes no subchart for a chart, even where a link leads to it" {
    helm_release shop/db 'install: {remediation: {retries: 1}}' | put release.yaml
    chart charts/app </dev/null
    claim data | chart charts/db
    chart library/db </dev/null
    mkdir charts/app/charts
    ln -s ../../../library/db charts/app/charts/db
    guard 1 lint -f release.yaml --charts charts
    has "$output" teardown-destroys-data
}
