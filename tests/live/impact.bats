#!/usr/bin/env bats
# impact against a real API server. tests/recordings/impacts has what real controllers then deleted.
# shellcheck disable=SC2030,SC2031 # each test is meant to have its own NS

load ../support/helpers
load ../support/cluster

fill_cluster() {
    lab restore "$RECORDINGS"/impacts/*.json
    { live_crd widgets.example.com Widget && live_crd fluxcd.controlplane.io ResourceSetInputProvider; } | kubectl create -f -
}

setup() {
    require_cluster
    require helm jq
    cd "$BATS_TEST_TMPDIR" || return
    new_namespace
}

teardown() {
    remove_controllers
    stop_faulty_proxy
}

named() {
    field '.deletions[] | select(.kind == "PersistentVolumeClaim") | "\(.name) \(.cause)\(if .certain then "" else "?" end)"' | sort
}

# hook SCRIPT
hook() {
    echo "---
{apiVersion: batch/v1, kind: Job, metadata: {name: wipe, annotations: {helm.sh/hook: post-delete}}, spec: {template: {spec: {
  restartPolicy: Never, containers: [{name: a, image: kubectl, command: [sh, -c, '$1'], env: [{name: APP, value: db},
    {name: HERE, valueFrom: {fieldRef: {fieldPath: metadata.namespace } } }] }] } } } }"
}

# applier KIND NAME SPEC ID...: a Kustomization or a ResourceSet whose inventory has these.
applier() {
    local version=kustomize.toolkit.fluxcd.io/v1 spec="interval: 10m, sourceRef: {kind: GitRepository, name: a}, $3"
    [ "$1" = Kustomization ] || version=fluxcd.controlplane.io/v1
    create <<<"{apiVersion: $version, kind: $1, metadata: {name: $2}, spec: {$spec}}"
    kubectl patch "$1" "$2" -n "$NS" --subresource=status --type=merge \
        -p "$(jq -nc '{status: {inventory: {entries: $ARGS.positional | map({id: ., v: "v1"})}}}' --args "${@:4}")" >/dev/null
}

applied_by() {
    echo "labels: {kustomize.toolkit.fluxcd.io/name: $1, kustomize.toolkit.fluxcd.io/namespace: $NS}"
}

@test "in each recorded tree it names what was then lost, and the commands that kept it" {
    local case count=0
    for case in "$RECORDINGS"/impacts/*.json; do
        guard "$(jq 'if any(.truth[]; . == "destroyed") then 1 else 0 end' "$case")" impact "$(jq -r .operand "$case")" -o json
        same "$(field '.deletions[] | select(.kind | IN("PersistentVolumeClaim", "Cluster", "Ledger")) |
            "\(.kind)/\(.namespace)/\(.name) \(if .retained and .kind == "PersistentVolumeClaim" then "released" else "destroyed" end)"' | sort)" \
            "$(jq -r '.truth | to_entries[] | "\(.key) \(.value)"' "$case" | sort)"
        same "$(field '(.first, .toDelete, .afterwards)[].command')" "$(jq -r '.commands[]' "$case")"
        count=$((count + 1))
    done
    [ "$count" -ge 30 ]
}

@test "the guide's example is what is printed, and nothing but reads reaches the cluster" {
    NS=shop
    kubectl create namespace shop
    { live_claim data && hook 'kubectl delete pvc -l app=db' && echo '---
{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {password: CANARY}}'; } | installed_release db 'values: {password: CANARY}'
    live_claim data-db-0 'labels: {app: db}' | create
    live_claim other 'labels: {app: web}' | create
    count_kubectl_runs
    guard 1 impact hr/db -n shop
    same "$output" "$(sed -n '/^\$ kubectl remguard impact hr\/db/,/^```/p' "$ROOT/docs/on-call.md" | sed '1d; $d')"
    same "$(cut -d ' ' -f 1 "$KUBECTL_RUNS" | sort -u | xargs)" 'api-resources config get'
    lacks "$(cat "$KUBECTL_RUNS")" widgets configmaps
    guard 1 impact helmreleases/shop/db secret/shop/key -o json --context lab
    lacks "$output$stderr" CANARY Q0FOQVJZ
    same "$(field '.deletions[0] | "\(.kind) \(.cause) \(.because)"')" 'HelmRelease asked null'
    same "$(field '[(.first, .toDelete)[].command | endswith(" --context lab")] | unique[]')" true
}

@test "a hook takes the claims that its command matches now, and all that may be where that is not known" {
    { live_claim a 'labels: {app: db}' && live_claim b 'labels: {app: web}'; } | create
    # shellcheck disable=SC2016 # for the hook's shell
    hook 'kubectl delete pvc -n $HERE -l app=$APP' | installed_release exact
    guard 1 impact hr/exact -n "$NS" -o json
    same "$(named)" 'a hook'
    hook 'kubectl delete pvc -l app=none' | installed_release none
    guard 0 impact hr/none -n "$NS"
    hook 'kubectl get pvc -o name | grep x | xargs kubectl delete' | installed_release filtered
    guard 1 impact hr/filtered -n "$NS" -o json
    same "$(named | xargs)" 'a hook? b hook?'
    # shellcheck disable=SC2016
    hook 'kubectl delete pvc -l app=$UNSET' | installed_release unknown
    guard 1 impact hr/unknown -n "$NS"
    has "$output" 'Job/wipe deletes volumes'
    hook 'kubectl delete pvc --all' | installed_release disabled 'uninstall: {disableHooks: true}'
    guard 0 impact hr/disabled -n "$NS"
}

@test "a released volume is no loss, and neither is an ephemeral one or an empty Namespace" {
    guard 0 impact "ns/$NS"
    has "$output" 'deletes no data' "kubectl delete namespace $NS"
    create <<<"{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NS}, spec: {accessModes: [ReadWriteOnce],
        capacity: {storage: 100Gi}, persistentVolumeReclaimPolicy: Retain, csi: {driver: a.example, volumeHandle: a}}}"
    live_claim data '' "volumeName: $NS" | create
    live_claim web-scratch 'ownerReferences: [{apiVersion: v1, kind: Pod, name: web, uid: a}]' | create
    guard 0 impact "ns/$NS"
    has "$output" 'deletes 1 claim whose data survives' 'its volume is retained'
    kubectl patch pv "$NS" -p '{"spec": {"persistentVolumeReclaimPolicy": "Delete"}}'
    guard 1 impact "ns/$NS"
    has "$output" 'deletes a volume' "kubectl patch persistentvolume $NS "
    guard 1 impact "pv/$NS"
    kubectl create -f - <<<"$(kubectl get pv "$NS" -o json | jq '{apiVersion, kind, metadata: {name: "wiped"},
        spec: (.spec | del(.csi) | .hostPath.path = "/a" | .persistentVolumeReclaimPolicy = "Recycle")}')"
    live_claim wiped '' 'volumeName: wiped' | create
    guard 1 impact pvc/wiped -n "$NS"
}

@test "a volume that has outlived its claim may be the last copy" {
    create <<<"{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NS, $(applied_by apps)}, spec: {accessModes: [ReadWriteOnce],
        capacity: {storage: 100Gi}, persistentVolumeReclaimPolicy: Retain, csi: {driver: a.example, volumeHandle: a}}}"
    applier Kustomization apps 'prune: true' "_${NS}__PersistentVolume"
    guard 0 impact "pv/$NS"
    kubectl patch pv "$NS" --subresource=status -p '{"status": {"phase": "Released"}}'
    guard 2 impact "pv/$NS"
    has "$output" 'may be the last copy' 'back it up'
    lacks "$output" 'deletes no data' 'kubectl delete'
    guard 2 impact ks/apps -n "$NS"
    has "$output" 'may be the last copy'
    # A provisioner made it for a claim, and the first step of a rebind has freed it.
    kubectl annotate pv "$NS" pv.kubernetes.io/provisioned-by=a.example
    kubectl patch pv "$NS" --subresource=status -p '{"status": {"phase": "Available"}}'
    guard 2 impact "pv/$NS"
    has "$output" 'may be the last copy'
    kubectl annotate pv "$NS" pv.kubernetes.io/provisioned-by-
    guard 0 impact "pv/$NS"
    kubectl patch pv "$NS" -p '{"spec": {"claimRef": {"namespace": "shop", "name": "data"}}}'
    guard 2 impact "pv/$NS"
}

@test "a StatefulSet takes its present claims only if it says so, and orphaning keeps them" {
    { live_set goes Delete && live_set stays Retain; } | create
    { live_claim data-goes-1 && live_claim data-goes-7 && live_claim data-stays-0; } | create
    guard 1 impact sts/goes sts/stays -n "$NS" -o json
    same "$(named)" 'data-goes-1 with-owner'
    same "$(field '.toDelete[].command')" "kubectl delete statefulset goes -n $NS --cascade=orphan
kubectl delete statefulset stays -n $NS"
}

@test "what can't be seen is named, and is never a pass" {
    create <<<'{apiVersion: widgets.example.com/v1, kind: Widget, metadata: {name: a}}'
    guard 2 impact "ns/$NS"
    has "$output" 'may delete data' "Widget/$NS/a (not checked: its kind is not known)" 'No command is known'
    lacks "$output" 'kubectl delete'
    guard 0 impact "ns/$NS" --harmless 'widgets.*'
    guard 1 impact widget/a -n "$NS" --holds-data widgets.example.com/Widget
    guard 1 impact crd/widgets.widgets.example.com --harmless widgets.example.com
    has "$output" 'No command is known that keeps the objects of'
    create <<<'{apiVersion: fluxcd.controlplane.io/v1, kind: ResourceSetInputProvider, metadata: {name: a}}'
    guard 0 impact resourcesetinputprovider/a -n "$NS"
    create <<<'{apiVersion: fluxcd.controlplane.io/v1, kind: ResourceSet, metadata: {name: a}, spec: {inputsFrom: [{selector: {}}]}}'
    guard 2 impact resourcesetinputprovider/a -n "$NS"
    has "$output" "ResourceSet/$NS/a prunes what it made from these inputs"
    applier Kustomization remote 'prune: true, kubeConfig: {secretRef: {name: a}}' "${NS}_data__PersistentVolumeClaim"
    guard 2 impact ks/remote -n "$NS" -o json
    has "$(field '.notChecked[].reason')" 'remote cluster'
    live_claim data | installed_release db
    kubectl patch secret sh.helm.release.v1.db.v1 -n "$NS" -p '{"stringData": {"release": "Q0FOQVJZ"}}'
    guard 2 impact hr/db -n "$NS"
    has "$output" 'is not gzip'
    lacks "$output" CANARY
}

@test "a forbidden or broken list is named, and the role in the docs is enough" {
    echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}' | installed_release web
    guard 0 impact hr/web -n "$NS"
    allow "$NS" get,list helmreleases,secrets,statefulsets,clusters
    guard 2 impact hr/web -n "$NS" --context limited
    has "$output" 'not checked: ' 'cannot list resource "persistentvolumeclaims"' '{"spec":{"suspend":true}}' --cascade=orphan
    allow "$NS" get,list helmreleases,kustomizations,resourcesets,pvc,statefulsets,clusters
    guard 2 impact hr/web -n "$NS" --context limited -o json
    has "$(field '.problem')" 'cannot list resource "secrets"'
    start_faulty_proxy
    local fault
    for fault in 'empty persistentvolumeclaims' 'unavailable secrets'; do
        echo "$fault" >fault
        guard 2 impact hr/web -n "$NS" "$SERVER"
        has "$output" 'not checked: '
    done
    sed -n '/^  name: remguard-impact/,/^```/p' "$ROOT/docs/on-call.md" | sed '$d' |
        cat <(printf 'apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n') - | create
    kubectl create clusterrolebinding on-call --clusterrole remguard-impact --user on-call
    eventually kubectl auth can-i list secrets --as on-call --quiet
    guard 1 impact "$(jq -r .operand "$RECORDINGS/impacts/tree1.json")" --as on-call --harmless '*.example*'
    lacks "$output" 'not checked'
}

@test "an owner deletes nothing if it is told not to, or its account is gone" {
    local id=${NS}_data__PersistentVolumeClaim spec status
    live_claim data "$(applied_by apps)" | create
    kubectl create serviceaccount present -n "$NS"
    while read -r status spec; do
        applier Kustomization apps "$spec" "$id"
        guard "$status" impact kustomization/apps -n "$NS"
        kubectl delete ks apps -n "$NS"
    done <<'END'
1 prune: true
0 prune: false
1 prune: false, deletionPolicy: WaitForTermination
0 prune: true, deletionPolicy: Orphan
0 prune: true, suspend: true
1 prune: true, serviceAccountName: present
0 prune: true, serviceAccountName: absent
END
}

@test "a release goes with the object that owns it" {
    live_claim data | installed_release db
    kubectl create configmap tenant -n "$NS"
    kubectl patch hr db -n "$NS" --type merge -p "metadata: {$(owned_by cm/tenant)}"
    live_claim odd 'ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a/b, uid: a}]' | create
    guard 1 impact cm/tenant -n "$NS" -o json
    same "$(named) $(field .problem)" 'data with-owner null'
}

@test "a hook takes what the Deployment that it deletes owns" {
    kubectl create deployment db --image none -n "$NS"
    kubectl create deployment web --image none -n "$NS"
    live_claim data "$(owned_by deploy/db)" | create
    local status claims script count=0
    while IFS=: read -r status claims script; do
        count=$((count + 1))
        hook "$script" | installed_release "app$count"
        guard "$status" impact "hr/app$count" -n "$NS" -o json
        same "$(named)" "$claims"
    done <<'END'
1:data with-owner:kubectl delete deploy db
1:data with-owner:kubectl delete all -l app=db
1:data with-owner?:kubectl delete deploy $UNSET
0::kubectl delete deploy web; kubectl delete pod $UNSET; kubectl delete deploy db --cascade=orphan
END
}

@test "optional values and variables that go are a gap, unless their reader goes too" {
    local name
    for name in settings required unread; do
        create <<<"{apiVersion: v1, kind: ConfigMap, metadata: {name: $name, $(applied_by config)}}"
    done
    kubectl create secret generic variables -n "$NS" --from-literal key=CANARY
    kubectl patch secret variables -n "$NS" --type merge -p "metadata: {$(owned_by cm/unread)}"
    echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}' |
        installed_release web 'valuesFrom: [{kind: ConfigMap, name: settings, optional: true}, {kind: ConfigMap, name: required}]'
    guard 0 impact cm/required cm/unread -n "$NS"
    guard 0 impact cm/settings hr/web -n "$NS"
    applier Kustomization config 'prune: true, postBuild: {substituteFrom: [{kind: Secret, name: variables, optional: true}]}' \
        "${NS}_settings__ConfigMap"
    guard 2 impact ks/config -n "$NS"
    has "$output" "ConfigMap/$NS/settings (not checked: HelmRelease/$NS/web goes on without these values"
    guard 2 impact cm/unread -n "$NS" -o json
    same "$(field '.notChecked[] | "\(.kind)/\(.name)"')" Secret/variables
    lacks "$output" CANARY Q0FOQVJZ
}

@test "below a Kustomization, a ClusterRole takes its claims and a ConfigMap its release" {
    create <<<"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: '$NS:a', $(applied_by roles)}}"
    applier Kustomization roles 'prune: true' "_${NS}__a_rbac.authorization.k8s.io_ClusterRole"
    guard 0 impact ks/roles -n "$NS"
    live_claim of-role "$(owned_by "clusterrole/$NS:a")" | create
    create <<<"{apiVersion: v1, kind: ConfigMap, metadata: {name: tenant, $(applied_by tenants)}}"
    applier Kustomization tenants 'prune: true' "${NS}_tenant__ConfigMap"
    live_claim data | installed_release db
    kubectl patch hr db -n "$NS" --type merge -p "metadata: {$(owned_by cm/tenant)}"
    guard 1 impact ks/roles -n "$NS" -o json
    same "$(named)" 'of-role with-owner'
    guard 1 impact ks/tenants -n "$NS" -o json
    same "$(named)" 'data with-owner'
}

@test "a retaining class doesn't pass a custom resource whose claims name no owner" {
    create <<<"{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: $NS}, provisioner: a.example, reclaimPolicy: Retain}"
    create <<<"{apiVersion: widgets.example.com/v1, kind: Widget, metadata: {name: a}, spec: {storage: {size: 1Gi, storageClass: $NS}}}"
    guard 2 impact widget/a -n "$NS"
    has "$output" 'what its operator deletes is not known' 'No command is known'
    live_claim data "$(owned_by widget/a)" "storageClassName: $NS" | create
    guard 0 impact widget/a -n "$NS"
}

@test "ssa: ignore is a guard only under a controller that heeds it" {
    live_claim data "$(applied_by apps), annotations: {kustomize.toolkit.fluxcd.io/ssa: ignore}" | create
    applier Kustomization apps 'prune: true' "${NS}_data__PersistentVolumeClaim"
    guard 2 impact ks/apps -n "$NS"
    has "$output" 'its version is not known'
    controller a kustomize-controller:v1.8.4
    guard 1 impact ks/apps -n "$NS"
    kubectl set image deploy/a manager=kustomize-controller:v1.8.5 -n "$NS"
    guard 0 impact ks/apps -n "$NS"
    controller 0-shard kustomize-controller:v1.8.4
    guard 1 impact ks/apps -n "$NS"
}

@test "an uninstall spares what another release has adopted, from helm-controller 1.7 on" {
    { live_claim own && live_claim taken; } | installed_release old
    kubectl annotate pvc taken -n "$NS" --overwrite meta.helm.sh/release-name=new
    guard 1 impact hr/old -n "$NS" -o json
    same "$(named | xargs)" 'own with-owner taken with-owner'
    controller a helm-controller:v1.6.4
    guard 1 impact hr/old -n "$NS" -o json
    same "$(named | xargs)" 'own with-owner taken with-owner'
    kubectl set image deploy/a manager=helm-controller:v1.7.0 -n "$NS"
    guard 1 impact hr/old -n "$NS" -o json
    same "$(named)" 'own with-owner'
}

@test "a controller that is newer than the plugin gets one line from each command" {
    echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}' | installed_release web
    controller a helm-controller:v1.7.99
    guard 0 impact hr/web -n "$NS"
    lacks "$stderr" newer
    kubectl set image deploy/a manager=helm-controller:v1.99.0 -n "$NS"
    local command
    for command in 'impact hr/web' list 'explain web' 'lint --fail-on error'; do
        # shellcheck disable=SC2086 # several words
        guard 0 $command -n "$NS"
        same "$(grep -c 'note: helm-controller 1.99 is newer than this plugin knows' <<<"$stderr")" 1
    done
}

@test "no run of kubectl can fail or be killed, and leave a pass" {
    echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}' | installed_release web
    count_kubectl_runs
    guard 0 impact hr/web -n "$NS"
    # shellcheck disable=SC2016 # for the script
    printf '#!/bin/sh\n[ "$*" != "$FAILING" ] || { %q "$@"; eval "$FAULT"; }\nexec %q "$@"\n' \
        "$(command -v kubectl)" "$(command -v kubectl)" >"$KUBECTL_PATH"
    local runs run fault
    mapfile -t runs <"$KUBECTL_RUNS"
    [ "${#runs[@]}" -ge 5 ]
    for run in "${runs[@]}"; do
        for fault in 'exit 1' 'kill -9 $$'; do
            FAILING=$run FAULT=$fault guard 2 impact hr/web -n "$NS"
        done
    done
}

@test "a storage driver's pool takes the data of the claims on it, in any namespace" {
    local pool
    live_crd ceph.rook.io CephBlockPool | create
    eventually kubectl wait --for=condition=Established crd/cephblockpools.ceph.rook.io
    kubectl create namespace "$NS-rook"
    for pool in fast slow; do
        NS=$NS-rook create <<<"{apiVersion: ceph.rook.io/v1, kind: CephBlockPool, metadata: {name: $pool}}"
        create <<<"{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NS-$pool}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 100Gi},
            persistentVolumeReclaimPolicy: Retain, csi: {driver: rook.rbd.csi.ceph.com, volumeHandle: $pool, volumeAttributes: {pool: $pool}}}}
$(live_claim "$pool" '' "volumeName: $NS-$pool")"
    done
    guard 1 impact cephblockpool/fast -n "$NS-rook" -o json
    same "$(named)" 'fast with-storage'
    same "$(field '.toDelete | length')" 0
}

@test "a kind may come first, with names after it" {
    { live_claim a && live_claim b; } | create
    guard 1 impact pvc a b -n "$NS" -o json
    same "$(named | xargs)" 'a asked b asked'
    refused 'is not KIND/NAME' impact pvc a pvc/b -n "$NS"
}

@test "a name that is wrong is exit status 2, and explain points here" {
    refused 'impact takes the objects' impact
    refused '"db" is not KIND/NAME' impact db
    refused 'is not KIND/NAME' impact hr//db
    refused 'is not KIND/NAME' impact -- -A/db
    refused "cannot read hr/db in namespace $NS of context lab" impact hr/db -n "$NS"
    refused "doesn't have a resource type" impact nothing/db
    refused 'kubectl remguard impact rset/apps says' explain rset/apps
    refused 'kubectl remguard impact crd/shop says' explain crd/shop
    same "$(kubectl-remguard __complete impact k | xargs)" 'ks/ :6'
    same "$(kubectl-remguard __complete impact -n tree1-flux hr/s | xargs)" 'hr/store :4'
}

@test "a generated Secret is a loss while its data stays, and one that the chart gives is none" {
    local name value
    for name in drawn given; do
        value='{{ randAlphaNum 24 }}'
        [ "$name" = drawn ] || value='CANARY-0123456789'
        live_claim "$name" | create
        installed_release "$name" 'install: {remediation: {retries: 1}}' <<END
{apiVersion: v1, kind: Secret, metadata: {name: $name}, stringData: {password: "$value"} }
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: $name}, spec: {selector: {matchLabels: {a: b} }, template: {metadata: {labels: {a: b} },
  spec: {containers: [{name: a, image: none, envFrom: [{secretRef: {name: $name} }], volumeMounts: [{name: v, mountPath: /data}] }],
         volumes: [{name: v, persistentVolumeClaim: {claimName: $name} }] } } } }
END
    done
    guard 0 impact hr/given -n "$NS"
    guard 1 impact hr/drawn -n "$NS"
    has "$output" 'deletes a generated Secret' "Secret/$NS/drawn (generated, and PersistentVolumeClaim/$NS/drawn was written with it)" '"suspend":true'
    lacks "$output" "$(kubectl get secret drawn -n "$NS" -o go-template='{{ .data.password | base64decode }}')"
    guard 1 lint -n "$NS" -o json
    same "$(field '.findings[] | select(.severity == "error") | "\(.name) \(.rule)"')" 'drawn teardown-destroys-data'
    kubectl patch hr drawn -n "$NS" --type=merge -p '{"metadata": {"finalizers": ["finalizers.fluxcd.io"]}}'
    kubectl delete hr drawn -n "$NS" --wait=false
    guard 0 explain drawn -n "$NS"
    has "$output" 'deletes a generated Secret'
}

@test "what reaches many namespaces is listed once for all of them" {
    local number
    for number in {1..9}; do
        echo "---
{apiVersion: v1, kind: Namespace, metadata: {name: $NS-$number}}"
        live_claim data "namespace: $NS-$number"
    done | kubectl create -f - >/dev/null
    count_kubectl_runs
    guard 1 impact "pvc/$NS-"{1..9}/data
    has "$output" 'deletes 9 volumes'
    same "$(grep -c -- 'persistentvolumeclaims.* --chunk-size.* --namespace=' "$KUBECTL_RUNS")" 0
    has "$(cat "$KUBECTL_RUNS")" '--raw /api/v1/persistentvolumeclaims'
}

@test "a Secret that a PushSecret copies takes the copy along, by hand, with its owner or with its release" {
    live_crd external-secrets.io PushSecret | kubectl apply --server-side -f -
    eventually kubectl wait --for=condition=Established crd/pushsecrets.external-secrets.io
    local name
    for name in login made key; do
        create <<<"{apiVersion: external-secrets.io/v1, kind: PushSecret, metadata: {name: $name},
          spec: {deletionPolicy: Delete, selector: {secret: {name: $name}}}}"
    done
    create <<<"{apiVersion: v1, kind: Secret, metadata: {name: login, $(applied_by apps)}, stringData: {a: CANARY}}"
    applier Kustomization apps 'prune: true' "${NS}_login__Secret"
    create <<<'{apiVersion: v1, kind: ConfigMap, metadata: {name: made}}'
    create <<<"{apiVersion: v1, kind: Secret, metadata: {name: made, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: made,
      uid: $(kubectl get configmap made -n "$NS" -o jsonpath='{.metadata.uid}')}]}}"
    echo '{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {a: CANARY}}' | installed_release db
    local operand
    for operand in secret/login:login kustomization/apps:login configmap/made:made hr/db:key; do
        guard 1 impact "${operand%:*}" -n "$NS" -o json
        same "$(field '.deletions[] | select(.kind == "PushSecret") | "\(.name) \(.cause)"')" "${operand#*:} with-secret"
        lacks "$output" CANARY Q0FOQVJZ
    done
    kubectl patch pushsecret login -n "$NS" --type merge -p 'spec: {deletionPolicy: None}'
    guard 0 impact kustomization/apps -n "$NS"
}
