#!/usr/bin/env bats
# What one rendering of a chart doesn't show: an upgrade, the cluster, and values that are not at hand.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl helm yq git
    new_repository
    one_cluster
    database
}

# database [SPEC]
database() {
    helm_release apps/db "$(chart_at charts/db), $RETRIES, ${1-}" | put apps/db.yaml
}

# under CONDITION [TEXT]: the chart has a claim, or this text, only then.
under() {
    printf '{{- if %s }}\n%s\n{{- end }}' "$1" "${2-$(claim data)}" | chart charts/db
}

wiping_hook() {
    printf '%s\n' --- 'apiVersion: batch/v1' 'kind: Job' 'metadata:' '  name: wipe' "  annotations: {helm.sh/hook: $1}" \
        'spec: {template: {spec: {containers: [{name: a, command: [kubectl, delete, pvc, --all]}]}}}'
}

# The worst finding.
worst() {
    kubectl-remguard lint -f . -o json "$@" </dev/null | jq -r '.findings[0] | "\(.severity): \(.message)"'
}

@test "a hook that only an upgrade has is found, and --fix doesn't make each retry run it" {
    under .Release.IsUpgrade "$(wiping_hook pre-upgrade)"
    commit
    guard 0 lint -f . --fix
    same "$(yq -o json -I 0 .spec.install apps/db.yaml)" '{"remediation":{"retries":0}}'
    helm_release apps/db "$(chart_at charts/db), install: {strategy: {name: RetryOnFailure}}, upgrade: {strategy: {name: RetryOnFailure}}" |
        put apps/db.yaml
    has "$(worst)" 'error: each retry destroys volumes: pre-upgrade hook Job/wipe'
    under .Release.IsInstall "$(wiping_hook pre-upgrade)"
    guard 0 lint -f . --strict
    under .Release.IsInstall
    has "$(worst)" 'error: each retry destroys volumes: PersistentVolumeClaim/data is rendered only for an install'
}

@test "so is one in a file, in a value or in an archive within an archive, and one that unknown values may turn on" {
    local hook
    hook=$(printf '{{ if .Release.IsUpgrade }}\n%s\n{{ end }}' "$(wiping_hook pre-upgrade)")
    advises_retrying() {
        kubectl-remguard lint -f . -o json </dev/null | jq '.findings[0].fix | contains("RetryOnFailure")'
        rm -r charts
    }
    chart charts/db <<<'{{ tpl (.Files.Get "files/hook") . }}' && put charts/db/files/hook "$hook"
    same "$(advises_retrying)" false
    chart charts/db <<<'{{ tpl .Values.hook . }}' && jq -n --arg hook "$hook" '{$hook}' | yq -P >charts/db/values.yaml
    same "$(advises_retrying)" false
    chart charts/db </dev/null && chart ../middle </dev/null && chart ../inner <<<"$hook"
    helm package ../inner --destination ../middle/charts && helm package ../middle --destination charts/db/charts
    same "$(advises_retrying)" false
    under .Values.wipe "$(wiping_hook pre-upgrade)"
    same "$(advises_retrying)" true
    under .Values.wipe "$(wiping_hook pre-upgrade)" && database 'valuesFrom: [{kind: Secret, name: unseen}]'
    same "$(advises_retrying)" false
}

@test "where an upgrade can't be rendered, the templates tell whether to advise retrying" {
    local refusal='{{ if .Release.IsUpgrade }}{{ fail "no password" }}{{ end }}'
    under .Release.IsUpgrade
    put charts/db/templates/refusal.yaml "$refusal"
    guard 0 lint -f . --strict -o json
    has "$(field '.findings[0].fix')" RetryOnFailure
    under .Release.IsUpgrade "$(wiping_hook pre-upgrade)"
    guard 0 lint -f . -o json
    same "$(field '.findings[0].fix | contains("RetryOnFailure")')" false
}

@test "so do the templates in Helm's Secret of an install" {
    local condition advised
    while read -r advised condition; do
        under "$condition" "$(wiping_hook pre-upgrade)"
        jq -n --rawfile text charts/db/templates/all.yaml \
            '{name: "db", manifest: "", chart: {templates: [{name: "templates/all.yaml", data: ($text | @base64)}]}}' |
            gzip | base64 -w 0 | jq -R '{kind: "Secret", type: "helm.sh/release.v1", data: {release: @base64},
                metadata: {name: "sh.helm.release.v1.db.v1", namespace: "apps"}}' >../secret.json
        guard 0 lint -f apps/db.yaml -f ../secret.json -o json
        same "$(field '.findings[0].fix | contains("RetryOnFailure")')" "$advised"
    done <<'END'
false .Release.IsUpgrade
true .Values.wipe
END
}

@test "data under lookup or an unknown API keeps a finding a warning, and nothing else there does" {
    local found='(lookup "v1" "Secret" "a" "b")' expected text
    while IFS='|' read -r expected text; do
        text=${text//CLAIM/$'\n'$(claim data)$'\n'}
        text=${text//HOOK/$'\n'$(wiping_hook post-delete)$'\n'}
        printf '%b' "${text//FOUND/$found}" | chart charts/db
        same "$(worst | cut -d: -f1) $text" "$expected $text"
    done <<'END'
warning|{{ if FOUND }}CLAIM{{ end }}
warning|{{ if FOUND }}HOOK{{ end }}
warning|{{ if not FOUND }}{{ else }}CLAIM{{ end }}
warning|{{ $a := FOUND }}{{ $b := $a.data }}{{ with $b }}CLAIM{{ end }}
warning|{{ $a := false }}{{ if FOUND }}{{ $a = true }}{{ end }}{{ if $a }}CLAIM{{ end }}
warning|{{ define "old" }}{{ if FOUND }}yes{{ end }}{{ end }}{{ if include "old" . }}CLAIM{{ end }}
warning|{{ define "claim" }}CLAIM{{ end }}{{ if FOUND }}{{ include "claim" . }}{{ end }}
warning|{{ if .Capabilities.APIVersions.Has "a.example/v1" }}CLAIM{{ end }}
warning|{{ if .Capabilities.APIVersions.Has "a.example/v1" }}\napiVersion: a.example/v1\nkind: Ledger\n{{ end }}
warning|{{ if gt .Release.Revision 1 }}CLAIM{{ end }}
warning|{{ if .Values.found }}CLAIM{{ end }}{{ $_ := set .Values "found" FOUND }}
warning|{{ define "db.claim" }}CLAIM{{ end }}{{ if FOUND }}{{ include (printf "%s.claim" .Chart.Name) . }}{{ end }}
warning|{{ if not (.Capabilities.APIVersions.Has "policy/v1beta1") }}CLAIM{{ end }}
warning|{{ if semverCompare "<1.32-0" .Capabilities.KubeVersion.Version }}CLAIM{{ end }}
warning|apiVersion: v1\nkind: ConfigMap\n{{ if FOUND }}\n---\nkind: Ledger\napiVersion: a.example/v1\n{{ end }}
warning|{{ if FOUND }}\n  apiVersion: a.example/v1\n  kind: Ledger\n{{ end }}
warning|metadata:\n  name: a\n{{ if not FOUND }}\n  annotations: {helm.sh/resource-policy: keep}\n{{ end }}\napiVersion: v1\nkind: PersistentVolumeClaim
note|{{ if semverCompare "<1.19-0" .Capabilities.KubeVersion.Version }}CLAIM{{ end }}
note|{{ if FOUND }}\napiVersion: v1\nkind: Secret\n{{ end }}{{ if .Values.persist }}CLAIM{{ end }}
note|{{ if .Capabilities.APIVersions.Has "route.openshift.io/v1" }}\napiVersion: route.openshift.io/v1\nkind: Route\n{{ end }}
note|{{ if not (.Capabilities.APIVersions.Has "apps/v1") }}CLAIM{{ end }}
note|{{/* if lookup }} */}}{{ if eq "lookup }}" "" }}CLAIM{{ end }}
END
    under "$found"
    has "$(worst)" 'not checked: what templates/all.yaml renders, which depends on what lookup finds in the cluster'
    helm package charts/db --destination .. >/dev/null
    has "$(worst --chart db=../db-1.0.0.tgz)" 'what db/templates/all.yaml renders, which depends on what lookup'
}

@test "a chart finds the APIs of its cluster's objects and CRDs, in a shared run too" {
    flux_kustomization more ./more | put clusters/prod/more.yaml
    object apiextensions.k8s.io/v1 CustomResourceDefinition ledgers.a.example \
        'spec: {group: a.example, names: {kind: Ledger}, versions: [{name: v1, served: true}, {name: v0, served: false}]}' |
        put more/definition.yaml
    object b.example/v2 Book apps/book 'spec: {}' | put more/book.yaml
    cp more/definition.yaml apps/
    local expected api
    while read -r expected api; do
        under ".Capabilities.APIVersions.Has \"$api\""
        same "$(worst | cut -d: -f1) $api" "$expected $api"
    done <<'END'
error a.example/v1
error a.example/v1/Ledger
error b.example/v2/Book
warning a.example/v0
END
}

@test "a value that is unknown or only a default counts where it decides about data" {
    one_cluster 'postBuild: {substituteFrom: [{kind: ConfigMap, name: unseen}]}'
    under .Values.persistence.enabled
    put charts/db/values.yaml 'persistence: {enabled: false}'
    local expected values
    while read -r expected values; do
        database && echo "  values: $values" | yq -P | sed 's/^/  /; s/GUESS/${PERSIST:=false}/' >>apps/db.yaml
        same "$(worst | cut -d: -f1) $values" "$expected $values"
    done <<'END'
warning {persistence: {enabled: GUESS}}
note {metrics: {enabled: GUESS}, host: GUESS}
END
    database 'valuesFrom: [{kind: ConfigMap, name: values}]'
    object v1 ConfigMap apps/values 'data: {values.yaml: "persistence:\n  enabled: ${PERSIST:=false}"}' | put apps/values.yaml
    has "$(worst)" 'warning: ' 'depends on the unknown value of persistence.enabled'
    has "$(worst --var PERSIST=false)" 'only time is lost'
    under .Values.persistence.enabled '{{ toYaml .Values.extra }}'
    put charts/db/values.yaml 'extra: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}}'
    has "$(worst)" 'warning: ' 'depends on the unknown value of persistence.enabled'
    put charts/db/values.yaml 'a: b'
    under 'not .Values.existingClaim'
    database 'valuesFrom: [{kind: Secret, name: unseen, valuesKey: claim, targetPath: existingClaim}]'
    has "$(worst)" 'warning: ' 'depends on the unknown value of existingClaim'
}

@test "a null default is a gap only if a template about data can tell it, and helm treats it otherwise than the controller" {
    local same=1.5.4 other=1.5.5 condition
    [[ $(helm version --short) =~ ^v(3|4\.[01])\. ]] || same=1.5.5 other=1.5.4
    worst_on() {
        object apps/v1 Deployment flux-system/helm-controller \
            "spec: {template: {spec: {containers: [{name: manager, image: 'helm-controller:v$1'}]}}}" | put clusters/prod/flux.yaml
        worst
    }
    put charts/db/values.yaml '{disk: {claim: null, size: 1}, extra: {a: null}, sub: {wanted: null}}'
    chart charts/db/charts/sub </dev/null
    put charts/db/charts/sub/values.yaml 'wanted: true'
    for condition in '.Values.extra' '.Values.sub.wanted' 'eq (len .Values.disk) 1' 'hasKey .Values.disk "claim"'; do
        under "and .Values.off ($condition)"
        has "$(worst_on "$other")" 'with a null that the controller'
    done
    has "$(worst_on "$same")" note:
    worst_on "$other" && commit
    echo '# edited' >>charts/db/templates/all.yaml
    put charts/db/Chart.yaml '{apiVersion: v2, name: db, version: 1.0.1}'
    merging 2 --fail-on error
    has "$(unchecked)" 'under a null default; use'
    commit
    worst_on "$same"
    merging 2 --fail-on error
    has "$(unchecked)" 'its controller changes what it does with null defaults'
    commit
    database 'values: {disk: {claim: mine}}'
    merging 0 --fail-on error
    commit
    worst_on "$other"
    merging 0 --fail-on error
    has "$(worst_on "$other")" note:
    database
    under 'and .Values.off .Values.disk (not .Values.disk.claim)'
    has "$(worst_on "$other")" note:
    under 'hasKey .Values.disk "claim"' "$(object v1 ConfigMap settings)"
    has "$(worst_on "$other")" note:
}
