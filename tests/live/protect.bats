#!/usr/bin/env bats
# The policies of protect on a real API server, with its garbage collector and namespace controller.

load ../support/helpers
load ../support/cluster

fill_cluster() {
    { live_crd postgresql.cnpg.io Cluster && live_crd widgets.example.com Widget; } | kubectl create -f -
    eventually kubectl wait --for=condition=Established crd --all
    lab start-manager validatingadmissionpolicy-status-controller garbagecollector namespace pvc-protection statefulset
}

setup() {
    require_cluster
    require jq yq helm
    cd "$BATS_TEST_TMPDIR" || return
    new_namespace
}

# These two make dry runs.
is_refused() {
    run ! kubectl delete -n "$NS" --dry-run=server "$@"
    has "$output" 'would destroy'
}

is_denied() {
    ! kubectl delete --dry-run=server "$@" >/dev/null 2>&1
}

is_let_go() {
    kubectl delete -n "$NS" --dry-run=server "$@" >/dev/null
}

is_gone() {
    [ -z "$(kubectl get -n "$NS" --ignore-not-found "$@")" ]
}

# account NAMESPACE/NAME RULE...: with these rules in $NS, and the right to delete claims. Prints the flag to act as it.
account() {
    local name=${1/\//-} user=system:serviceaccount:${1/\//:} IFS=,
    create <<<"{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: $name},
        rules: [{apiGroups: [''], resources: [persistentvolumeclaims], verbs: [list, delete, deletecollection]}, ${*:2}]}"
    kubectl create rolebinding "$name" -n "$NS" --role "$name" --user "$user" >/dev/null
    eventually kubectl auth can-i delete pvc -n "$NS" --as "$user" --quiet
    echo "--as=$user"
}

database() {
    create <<<"{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: $1}}"
}

is_owned() {
    kubectl get -n "$NS" "$@" -o json 2>/dev/null | jq -e '.items // [.] | length > 0 and all(.metadata.ownerReferences)' >/dev/null
}

has_type_check() {
    [ "$(kubectl get validatingadmissionpolicies -o json | jq 'all(.items[]; .status.observedGeneration == .metadata.generation)')" = true ]
}

@test "a refusal names the loss and the command that allows it, and the type check has no warning" {
    live_claim data | create
    live_claim data | kubectl create -n default -f -
    apply_policies -n "$NS" --holds-data 'a.example/B*' --harmless '*.b.example' --operator a/b
    is_refused pvc/data
    has "$output" "$(sed -n "s/shop/$NS/g; s/^denied request: //p" "$ROOT/docs/protect.md")" 'a volume of 100Gi'
    local command=${output#*To allow that: }
    kubectl delete pvc data -n default --dry-run=server
    local value
    for value in '' false No 'false ' ' '; do
        kubectl annotate pvc data -n "$NS" --overwrite "remguard/allow-delete=$value"
        is_refused pvc/data
    done
    eval "$command"
    kubectl delete pvc data -n "$NS" --timeout 30s
    eventually has_type_check
    same "$(kubectl get validatingadmissionpolicies -o json | jq -c '[.items[].status.typeChecking]')" '[{},{}]'
}

@test "a hook can't delete the claims of a StatefulSet or an operator, and the operator can" {
    database db
    { live_claim db-1 "labels: {app: db}, $(owned_by cluster/db)" && live_claim data-db-0 'labels: {app: db}'; } | create
    apply_policies -n "$NS" --operator trusted/manager
    local of_status="{apiGroups: [postgresql.cnpg.io], resources: [clusters/status], verbs: [patch]}" who
    local of_group="{apiGroups: [postgresql.cnpg.io], resources: ['*'], verbs: ['*']}"
    for who in "$(account "$NS/hook")" "$(account "$NS/broad" "$of_group")" "$(account other/hook)" \
        "$(account flux-system/admin "{apiGroups: ['*'], resources: ['*'], verbs: ['*']}")" --as=; do
        run ! kubectl delete pvc -l app=db -n "$NS" "$who"
        same "$(grep -c 'would destroy' <<<"$output")" 2
    done
    run ! kubectl delete --raw "/api/v1/namespaces/$NS/persistentvolumeclaims?labelSelector=app"
    has "$output" 'would destroy'
    for who in "$(account cnpg/manager "$of_status")" "$(account "$NS/manager" "$of_status")" "$(account cnpg/broad "$of_group")"; do
        is_let_go pvc/db-1 "$who"
        is_refused pvc/data-db-0 "$who"
    done
    is_let_go pvc/data-db-0 "$(account trusted/manager)"
    # As the account of a Kustomization may have it.
    is_refused cluster/db --as system:serviceaccount:cnpg:broad
    live_claim db-2 "$(owned_by cluster/db | sed 's/true/false/')" | create
    is_let_go pvc/db-2 --as system:serviceaccount:cnpg:manager
    installed_release pg <<<'{apiVersion: batch/v1, kind: Job, metadata: {name: wipe, annotations: {helm.sh/hook: pre-delete}}, spec: {template: {
        spec: {serviceAccountName: manager, restartPolicy: Never, containers: [{name: a, image: kubectl, args: [delete, pvc, -l, app=db]}] } } } }'
    guard 1 impact hr/pg -n "$NS" -o json
    same "$(field '.deletions[] | select(.kind == "PersistentVolumeClaim") | "\(.name) \(.refused)"' | xargs)" 'data-db-0 true db-1 false'
}

# scratch NAME METADATA
scratch() {
    live_claim "$1" | yq ".metadata *= $2" | create
}

# The value of ownerReferences for an owner of this kind, which the garbage collector can't look up.
owner_of() {
    echo "[{\"apiVersion\": \"$1\", \"kind\": \"$2\", \"name\": \"${3-run}\", \"uid\": \"${4-1}\"}]"
}

@test "backup and workflow tools delete their scratch claims, and nobody else gains by that" {
    local all='{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}' pair name flag flux hook
    live_claim data | yq '.metadata.labels."velero.io/backup-name" = "nightly"' | create
    scratch vs-prime-1 "{\"labels\": {\"volsync.backube/populator-pvc-for\": \"data\"},
        \"ownerReferences\": $(owner_of v1 PersistentVolumeClaim data "$(kubectl get pvc data -n "$NS" -o jsonpath='{.metadata.uid}')")}"
    scratch upload "{\"ownerReferences\": $(owner_of velero.io/v2alpha1 DataUpload)}"
    scratch work "{\"labels\": {\"workflows.argoproj.io/workflow\": \"run\"}, \"ownerReferences\": $(owner_of argoproj.io/v1alpha1 Workflow)}"
    scratch es-2 '{"labels": {"elasticsearch.k8s.elastic.co/cluster-name": "es"}}'
    scratch prime-00000000-0000-0000-0000-000000000000 '{}'
    apply_policies -n "$NS"
    flux=$(account flux-system/kustomize-controller "$all")
    hook=$(account "$NS/cleanup" "$all")
    for pair in volsync-system/volsync=vs-prime-1 velero/velero=upload argo/argo=work elastic-system/elastic-operator=es-2 \
        "$NS/hello-populator=prime-00000000-0000-0000-0000-000000000000"; do
        name=${pair#*=}
        flag=$(account "${pair%=*}" '{apiGroups: [""], resources: [pods], verbs: [list]}')
        is_let_go "pvc/$name" "$flag"
        is_refused pvc/data "$flag"
        has "$output" "add --operator ${pair%=*} to protect"
        is_refused "pvc/$name" "$flux"
        lacks "$output" --operator
        is_refused "pvc/$name" "$hook"
    done
    is_let_go pvc/work --as=system:serviceaccount:kube-system:generic-garbage-collector
    is_refused pvc/data "$(account kube-system/filler "$all")"
    has "$output" 'add --operator kube-system/filler'
    is_refused pvc/data "$(account "$NS/helm-controller" "$all")"
    lacks "$output" --operator
    kubectl label pvc data -n "$NS" kustomize.toolkit.fluxcd.io/name=apps
    is_refused pvc/data "$hook"
    lacks "$output" --operator
}

@test "ephemeral volumes go, and the claim of a replica that is scaled away doesn't" {
    apply_policies -n "$NS"
    live_claim cache-build-cache 'ownerReferences: [{apiVersion: v1, kind: Pod, name: cache, uid: gone, controller: true}]' | create
    eventually is_gone pvc/cache-build-cache
    live_set db 'Retain, whenScaled: Delete' | create
    eventually kubectl get pod/db-1 pvc/data-db-1 -n "$NS"
    kubectl scale sts db -n "$NS" --replicas 1
    eventually is_gone pod/db-1
    is_refused pvc/data-db-1 --as system:serviceaccount:kube-system:generic-garbage-collector
    kubectl scale sts db -n "$NS" --replicas 2
    guard 1 impact pvc/data-db-1 -n "$NS" -o json
    is_gone pod/db-1
    eval "$(field '.toUnblock[].command')"
    eventually kubectl get pod db-1 -n "$NS"
    { live_set goes Delete && live_set stays Retain; } | create
    is_refused sts/goes
    is_let_go sts/goes --cascade=orphan
    is_let_go sts/stays
}

@test "an allowed deletion completes, with what it owns, and that of a Namespace too" {
    database db
    live_set set Delete | create
    create <<<'{apiVersion: widgets.example.com/v1, kind: Widget, metadata: {name: a}}'
    { live_claim db-1 "$(owned_by cluster/db)" && live_claim of-widget "$(owned_by widget/a)"; } | create
    eventually is_owned pvc/data-set-0 pvc/data-set-1
    apply_policies -n "$NS"
    guard 1 impact cluster/db sts/set widget/a -n "$NS" --harmless widgets.example.com -o json
    same "$(field '.deletions[] | "\(.name) \(.refused)"' | sort | xargs)" 'a false data-set-0 true data-set-1 true db true db-1 true of-widget true set true'
    kubectl annotate cluster/db sts/set -n "$NS" remguard/allow-delete='it'\''s "old" <b>'
    guard 1 impact cluster/db sts/set -n "$NS" -o json
    same "$(field '[.deletions[].refused] | unique[]')" false
    is_let_go pvc/db-1 --as system:serviceaccount:kube-system:generic-garbage-collector
    is_refused pvc/db-1
    kubectl delete widget/a cluster/db sts/set -n "$NS"
    eventually is_gone pvc/db-1 pvc/data-set-0
    guard 1 impact pvc/of-widget -n "$NS" -o json
    eval "$(field '.toUnblock[].command')"
    same "$(kubectl get pvc of-widget -n "$NS" -o json | jq -c '.metadata | [.ownerReferences, .deletionTimestamp]')" '[null,null]'
    database another
    is_refused "ns/$NS"
    kubectl annotate ns "$NS" remguard/allow-delete=closed
    eventually is_let_go cluster/another
    guard 1 impact cluster/another -n "$NS"
    lacks "$output" refuse
    kubectl delete ns "$NS" --timeout 60s
}

@test "a trial only warns, and one namespace's policies leave those of another in force" {
    kubectl create namespace "$NS-trial"
    create <<<'{apiVersion: widgets.example.com/v1, kind: Widget, metadata: {name: a}}'
    apply_policies -n "$NS" --holds-data widgets.example.com
    apply_policies -n "$NS-trial" "$NS" --warn
    is_refused widget/a
    run -0 kubectl delete ns "$NS-trial" --dry-run=server
    has "$output" Warning 'would destroy all that is in it'
    is_refused "ns/$NS"
    guard 0 impact "ns/$NS-trial"
    lacks "$output" refuse
    guard 0 impact "ns/$NS" --harmless widgets.example.com
    has "$output" "refuses to delete Namespace/$NS" 'remguard/allow-delete='
    lacks "$output" 'the rest'
    kubectl-remguard protect -n "$NS-trial" | kubectl apply --server-side --force-conflicts --field-manager kustomize-controller -f -
    eventually is_denied "ns/$NS-trial"
}

# edit OBJECT SPEC: a dry run.
edit() {
    kubectl patch -n "$NS" "$1" --dry-run=server --type merge -p "spec: {$2}"
}

@test "an edit that destroys data is refused until it is allowed, and other edits pass" {
    local one='{match: {remoteRef: {remoteKey: one}}}' two='{match: {remoteRef: {remoteKey: two}}}'
    { live_crd postgresql.cnpg.io Database && live_crd infra.contrib.fluxcd.io Terraform && live_crd external-secrets.io PushSecret; } |
        kubectl apply --server-side -f -
    eventually kubectl wait --for=condition=Established crd --all
    create <<<'{apiVersion: postgresql.cnpg.io/v1, kind: Database, metadata: {name: a}, spec: {databaseReclaimPolicy: delete}}'
    create <<<'{apiVersion: infra.contrib.fluxcd.io/v1, kind: Terraform, metadata: {name: a}}'
    create <<<"{apiVersion: external-secrets.io/v1, kind: PushSecret, metadata: {name: a}, spec: {data: [$one]}}"
    apply_policies -n "$NS"
    eventually is_remarked_on database/a -n "$NS"
    run ! edit database/a 'ensure: absent'
    has "$output" "This edit of Database/$NS/a would destroy its data" 'kubectl annotate databases.postgresql.cnpg.io a'
    edit database/a 'ensure: present'
    edit terraform/a 'destroy: true'
    run ! edit terraform/a 'destroy: true, approvePlan: auto'
    has "$output" 'would destroy'
    kubectl annotate terraform/a -n "$NS" remguard/allow-delete=once
    kubectl patch terraform/a -n "$NS" --type merge -p 'spec: {destroy: true, approvePlan: old}'
    kubectl annotate terraform/a -n "$NS" remguard/allow-delete-
    edit terraform/a 'path: b'
    run ! edit terraform/a 'approvePlan: new'
    has "$output" 'would destroy'
    edit pushsecret/a "data: [$two]"
    edit pushsecret/a "deletionPolicy: Delete, data: [$two, $one]"
    run ! edit pushsecret/a "deletionPolicy: Delete, data: [$two]"
    has "$output" 'would destroy'
    kubectl patch pushsecret/a -n "$NS" --type merge -p 'spec: {deletionPolicy: Delete, secretStoreRefs: [{name: a}]}'
    edit pushsecret/a 'secretStoreRefs: [{name: a, kind: SecretStore}]'
    run ! edit pushsecret/a 'secretStoreRefs: [{name: a, kind: ClusterSecretStore}]'
    has "$output" 'would destroy'
    kubectl patch pushsecret/a -n "$NS" --type merge -p 'spec: {dataTo: [{match: {regexp: a}, rewrite: [{regexp: {source: a, target: b}}]}]}'
    edit pushsecret/a 'dataTo: [{remoteKey: c}, {rewrite: [{regexp: {target: b, source: a}}], match: {regexp: a}}]'
    run ! edit pushsecret/a 'dataTo: [{match: {regexp: a}, rewrite: [{regexp: {source: a, target: c}}]}]'
    has "$output" 'would destroy'
    kubectl patch pushsecret/a -n "$NS" --type merge -p "spec: {data: [$one, $(seq -f '{match: {remoteRef: {remoteKey: k%g}}}' -s , 400)]}"
    edit pushsecret/a 'refreshInterval: 1h'
    kubectl annotate database/a -n "$NS" remguard/allow-delete=unused
    kubectl patch database/a -n "$NS" --type merge -p 'spec: {ensure: absent}'
    kubectl annotate database/a -n "$NS" remguard/allow-delete-
    edit database/a 'owner: b'
    local absent='apiVersion: postgresql.cnpg.io/v1, kind: Database, spec: {ensure: absent}'
    run ! create <<<"{$absent, metadata: {name: b}}"
    has "$output" "Creating Database/$NS/b would destroy its data" 'give it the annotation remguard/allow-delete=REASON'
    create <<<"{$absent, metadata: {name: b, annotations: {remguard/allow-delete: unused}}}"
    create <<<'{apiVersion: postgresql.cnpg.io/v1, kind: Database, metadata: {name: c}}'
    create <<<"{apiVersion: external-secrets.io/v1, kind: PushSecret, metadata: {name: b}, spec: {deletionPolicy: Delete, data: [$one]}}"
}

# A line GROUP KIND for each custom kind of the table, with a word in place of each glob.
custom_kinds() {
    kubectl-remguard __kinds | tr -d '`,' | awk -F ' [|] |^[|] ' 'NR > 2 && $3 !~ /^(core|apiextensions|project)/ {
        sub(/^\*/, "any", $3); sub(/\*$/, "example", $3); count = split($2, kinds, " ")
        for (i = 1; i <= count; i++) print $3, kinds[i] }'
}

# It comes last, as it binds the policies everywhere.
@test "each kind of the table is refused, with its CRD, unless its field makes it safe" {
    local group kind
    kubectl delete validatingadmissionpolicybindings --all
    custom_kinds >kinds
    [ "$(wc -l <kinds)" -gt 80 ]
    while read -r group kind; do live_crd "$group" "$kind"; done <kinds | kubectl apply --server-side -f - >crds 2>/dev/null
    yq -o json 'explode(.)' "$ROOT/tests/fixtures/safe-to-delete.yaml" >fields.json
    jq -R --slurpfile fields fields.json 'split(" ") as [$group, $kind] |
        (first($fields[0] | to_entries[] | select(.key as $key | any($group, "\($group)/\($kind)"; endswith($key))).value) // {}) as $own |
        {loses: {}} + $own | to_entries[] | .value * {apiVersion: "\($group)/v1", kind: $kind, metadata: {name: .key}}' kinds >objects.json
    eventually kubectl wait --for=condition=Established crd --all >/dev/null
    kubectl create -n "$NS" -f objects.json >/dev/null 2>&1
    create <<<'{apiVersion: v1, kind: List, items: [
        {apiVersion: v1, kind: PersistentVolume, metadata: {name: loses}, spec: {persistentVolumeReclaimPolicy: Delete, <<: &volume {
            accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: a.example, volumeHandle: a}}}},
        {apiVersion: v1, kind: PersistentVolume, metadata: {name: safe}, spec: {persistentVolumeReclaimPolicy: Retain, <<: *volume}}]}'
    is_let_go pv/loses
    apply_policies -A
    eventually is_remarked_on pv/loses
    is_let_go pv/safe
    kubectl patch pv loses --subresource status -p '{"status": {"phase": "Released"}}'
    is_let_go pv/loses
    run ! kubectl delete -n "$NS" -f objects.json --dry-run=server
    same "$(grep -c '"loses" is forbidden.* would destroy' <<<"$output")" "$(wc -l <kinds)"
    same "$(grep -c '"safe" deleted' <<<"$output")" "$(grep -c '"name": "safe"' objects.json)"
    guard 1 impact "ns/$NS" -o json
    same "$(field '[.deletions[] | select(.because).name] | "\(length) \(unique)"')" "$(wc -l <kinds) [\"loses\"]"
    run ! kubectl delete crd --all --dry-run=server
    same "$(grep -c 'is forbidden.* would destroy each' <<<"$output")" "$(wc -l <kinds)"
    is_let_go crd/widgets.widgets.example.com
    create <<<'{apiVersion: widgets.example.com/v1, kind: Widget, metadata: {name: a}}'
    kubectl-remguard protect -A --holds-data '*.example.com/Widget' --harmless postgresql.cnpg.io | kubectl apply -f -
    eventually is_remarked_on widget/a -n "$NS"
    eventually is_remarked_on crd/widgets.widgets.example.com
    eventually is_let_go clusters.postgresql.cnpg.io/loses crd/clusters.postgresql.cnpg.io
}
