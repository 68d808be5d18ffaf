# shellcheck shell=bash
# Small Flux repositories, written by the tests themselves.

RETRIES='install: {remediation: {retries: 3}}'
export RETRIES

# Goes into a new git repository.
new_repository() {
    export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
    export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid
    git init --quiet --initial-branch=main "$BATS_TEST_TMPDIR/repository"
    cd "$BATS_TEST_TMPDIR/repository" || return
}

commit() {
    git add --all && git commit --quiet --allow-empty --message change
}

# put FILE [TEXT]: the text comes on standard input if it isn't given.
put() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${2-$(cat)}" >"$1"
}

# object API_VERSION KIND [NAMESPACE/]NAME FIELDS: one document in block style, from fields in flow style.
object() {
    local namespace=
    [[ $3 != */* ]] || namespace=", namespace: ${3%/*}"
    echo ---
    yq -P <<<"{apiVersion: $1, kind: $2, metadata: {name: ${3#*/}$namespace}, $4}"
}

# helm_release [NAMESPACE/]NAME [SPEC]: with a remote chart, unless the spec names one.
helm_release() {
    local chart="chart: {spec: {chart: ${1#*/}, sourceRef: {kind: HelmRepository, name: charts}}},"
    [[ ${2-} != *chart:* && ${2-} != *chartRef:* ]] || chart=
    object helm.toolkit.fluxcd.io/v2 HelmRelease "$1" "spec: {interval: 1h, $chart ${2-}}"
}

# chart_at PATH [FIELDS]: the part of a spec that names a chart of this repository.
chart_at() {
    echo "chart: {spec: {chart: $1, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}, ${2-}}}"
}

# flux_kustomization NAME PATH [SPEC]
flux_kustomization() {
    local source='sourceRef: {kind: GitRepository, name: flux-system},' prune='prune: true,'
    [[ ${3-} != *sourceRef:* ]] || source=
    [[ ${3-} != *prune:* ]] || prune=
    object kustomize.toolkit.fluxcd.io/v1 Kustomization "flux-system/$1" "spec: {interval: 1h, path: '$2', $prune $source ${3-}}"
}

# A cluster whose one Kustomization applies ./apps. one_cluster [SPEC]
one_cluster() {
    flux_kustomization apps ./apps "${1-}" | put clusters/prod/apps.yaml
}

# bootstrap PATH [SOURCE_SPEC]: what flux bootstrap commits, less the controllers.
bootstrap() {
    {
        object source.toolkit.fluxcd.io/v1 GitRepository flux-system/flux-system "spec: {url: 'https://example.invalid/a', ${2-}}"
        flux_kustomization flux-system "$1"
    } | put "$1/flux-system/gotk-sync.yaml"
}

# patch_of_retries TARGET: the part of a Kustomization's spec that lets installs be uninstalled.
patch_of_retries() {
    echo "patches: [{target: $1, patch: '- {op: add, path: /spec/install, value: {remediation: {retries: 3}}}'}]"
}

# merging STATUS [FLAG...]: the uncommitted change, with a JSON report.
merging() {
    guard "$1" lint -f . --base HEAD -o json "${@:2}"
}

# The releases of the JSON report in $output that a cluster applies.
applied() {
    field '[.judged[] | select(.judgedAlone | not) | .name] | sort | join(" ")'
}

# chart FOLDER: its one template comes on standard input.
chart() {
    put "$1/Chart.yaml" "{apiVersion: v2, name: $(basename "$1"), version: 1.0.0}"
    put "$1/templates/all.yaml"
}

# claim NAME [METADATA]
claim() {
    printf -- '---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: "%s", %s}\n' "$1" "${2-}"
}

# A line for each release of the JSON report in $output.
policies() {
    field '.judged[] | "\(.namespace)/\(.name) \(.install.remedy) \(.install.timeout) \(.upgrade.remedy)"' | sort
}

# A line for each finding.
places() {
    field '.findings[] | "\(.name) \(.severity):\(.rule) \(.file):\(.line)"'
}

unchecked() {
    field '.notChecked[] | "\(.kind)/\(.name): \(.reason)"'
}

# flux_build FILE: all that the Kustomization in this file applies, by the flux CLI. That writes into its tree.
flux_build() {
    local copy
    copy=$(mktemp -d "$BATS_TEST_TMPDIR/copy.XXXXXX")
    cp -r . "$copy"
    (cd "$copy" && flux build kustomization "$(yq .metadata.name "$1" | tail -n 1)" --path "$(yq .spec.path "$1" | tail -n 1)" \
        --kustomization-file "$1" --dry-run --recursive --local-sources GitRepository/flux-system/flux-system=.)
}

# same_as_flux FILE [CLUSTER]: the report in $output has the releases and policies of that build.
same_as_flux() {
    local shown='[.judged[] | select(.cluster == null or $cluster == "" or .cluster == $cluster) | del(.cluster, .unknownValues)] | sort'
    flux_build "$1" >"$BATS_TEST_TMPDIR/built.yaml"
    same "$(jq --arg cluster "${2-}" "$shown" <<<"$output")" \
        "$("$REMGUARD" lint --no-build -f "$BATS_TEST_TMPDIR/built.yaml" -o json | jq --arg cluster '' "$shown")"
}

# line_of FILE TEXT: FILE:LINE of its first mention.
line_of() {
    echo "$1:$(grep -nF -m 1 -- "$2" "$1" | cut -d: -f1)"
}

# counting PROGRAM: from now on the real one runs behind a script, and runs_of counts how often.
counting() {
    local folder=$BATS_TEST_TMPDIR/counted
    if [ ! -e "$folder/$1" ]; then
        put "$folder/$1" "#!/bin/sh"$'\n'"echo >>'$folder/$1.runs'; exec '$(command -v "$1")' \"\$@\""
        chmod +x "$folder/$1"
        PATH=$folder:$PATH
    fi
    : >"$folder/$1.runs"
}

runs_of() {
    wc -l <"$BATS_TEST_TMPDIR/counted/$1.runs"
}

# workload KIND [NAMESPACE/]NAME MOUNTS VOLUMES [SPEC]: its image is $IMAGE, or else its name.
workload() {
    local pod="template: {spec: {containers: [{name: main, image: '${IMAGE:-${2#*/}}:1', volumeMounts: [$3]}], volumes: [$4]}}"
    [ "$1" != CronJob ] || pod="jobTemplate: {spec: {$pod}}"
    printf -- '---\napiVersion: %s/v1\nkind: %s\nmetadata: {name: "%s", %s}\nspec: {%s, %s}\n' \
        "$([ "$1" = CronJob ] && echo batch || echo apps)" "$1" "${2#*/}" "$([[ $2 != */* ]] || echo "namespace: ${2%/*}")" "$pod" "${5-}"
}

# app_on KIND [NAMESPACE/]NAME CLAIM [MOUNT_FIELDS] [SPEC]
app_on() {
    workload "$1" "$2" "{name: v, mountPath: /data, ${4-}}" "{name: v, persistentVolumeClaim: {claimName: '$3'}}" "${5-}"
}

# stateful_set [NAMESPACE/]NAME [SPEC] [TEMPLATE_SPEC]
stateful_set() {
    workload StatefulSet "$1" '{name: v, mountPath: /data}' '' "volumeClaimTemplates: [{metadata: {name: v}, spec: {${3-}}}], ${2-}"
}

# A line for each finding of a change that deletes nothing itself.
side_findings() {
    field '.findings[] | select(.rule | test("^change-(unmounts|loses|stalls|removes)")) | "\(.name) \(.severity) \(.rule)"' | sort
}
