#!/usr/bin/env bats
# lint --base: what operators and storage drivers destroy, and what outlives a claim.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl helm yq git
    new_repository
    bootstrap clusters/prod
    one_cluster
    object v1 ConfigMap shop/settings '' | put apps/settings.yaml
}

deleted() {
    field '.deletions[] | "\(.kind)/\(.name) \(.cause)\(if .certain then "" else "?" end)"' | sort | xargs
}

# editing STATUS GROUP/KIND SPEC NEW_SPEC [FLAG...]
editing() {
    object "${2%/*}/v1" "${2#*/}" shop/a "spec: {$3}" | put apps/a.yaml
    commit
    object "${2%/*}/v1" "${2#*/}" shop/a "spec: {$4}" | put apps/a.yaml
    merging "$1" "${@:5}"
}

@test "a field that destroys data is a loss once, and only where its operator acts on it" {
    editing 1 postgresql.cnpg.io/Database '' 'ensure: absent' --fail-on error
    same "$(deleted) $(field '.findings[].toKeep')" 'Database/a edited leave spec.ensure as it was'
    merging 0 --harmless postgresql.cnpg.io
    merging 0 --accept Database/shop/a
    editing 0 postgresql.cnpg.io/Database 'ensure: absent' 'ensure: absent, owner: b'
    editing 0 infra.contrib.fluxcd.io/Terraform '' 'destroy: true'
    editing 1 infra.contrib.fluxcd.io/Terraform 'destroy: true' 'destroy: true, approvePlan: auto'
    editing 1 infra.contrib.fluxcd.io/Terraform 'destroy: true, approvePlan: old' 'destroy: true, approvePlan: new'
    editing 0 infra.contrib.fluxcd.io/Terraform '' 'destroy: true, approvePlan: auto, planOnly: true'
    editing 1 postgresql.cnpg.io/Database 'ensure: absent, name: a' 'ensure: absent, name: b, databaseReclaimPolicy: delete'
    commit
    rm apps/a.yaml
    merging 0
    commit
    object postgresql.cnpg.io/v1 Database shop/new 'spec: {ensure: absent}' | put apps/new.yaml
    merging 1
    same "$(deleted)" 'Database/new edited'
    rm apps/new.yaml
    kubectl-remguard protect -n shop | put clusters/prod/protect.yaml
    commit
    object postgresql.cnpg.io/v1 Database shop/new 'spec: {ensure: absent}' | put apps/new.yaml
    same "$(merging 1 && field '.deletions[].refused')" true
    yq -i '.metadata.annotations."remguard/allow-delete" = "unused"' apps/new.yaml
    same "$(merging 1 && field '.deletions[].refused')" false
}

@test "a PushSecret loses an entry only under deletionPolicy: Delete" {
    local one='{match: {remoteRef: {remoteKey: one}}}' two='{match: {remoteRef: {remoteKey: two}}}'
    editing 0 external-secrets.io/PushSecret "data: [$one, $two]" "data: [$one]"
    editing 0 external-secrets.io/PushSecret "data: [$one]" "deletionPolicy: Delete, data: [$two, $one]"
    editing 1 external-secrets.io/PushSecret "data: [$one, $two]" "deletionPolicy: Delete, data: [$one]"
    has "$(field '.findings[].message')" 'loses an entry of spec.data'
    local deletes='deletionPolicy: Delete' part='{match: {remoteRef: {remoteKey: one, property: a}}}'
    editing 1 external-secrets.io/PushSecret "$deletes, data: [$one, $part]" "$deletes, data: [$one]"
    editing 0 external-secrets.io/PushSecret "$deletes, secretStoreRefs: [{name: a}]" "$deletes, secretStoreRefs: [{name: a, kind: SecretStore}]"
    editing 1 external-secrets.io/PushSecret "$deletes, secretStoreRefs: [{name: a}]" "$deletes, secretStoreRefs: [{name: a, kind: ClusterSecretStore}]"
    editing 1 external-secrets.io/ClusterPushSecret "pushSecretSpec: {$deletes, data: [$one, $two]}" "pushSecretSpec: {$deletes, data: [$one]}"
    editing 1 external-secrets.io/PushSecret "$deletes, dataTo: [{remoteKey: a}]" "$deletes, dataTo: [{remoteKey: b}]"
    same "$(deleted)" 'PushSecret/a edited'
    editing 1 external-secrets.io/PushSecret "$deletes, dataTo: [{match: {regexp: a}}]" "$deletes, dataTo: [{match: {regexp: b}}]"
    same "$(deleted)" 'PushSecret/a edited?'
    local all="pushSecretSpec: {$deletes}, namespaceSelectors:" red='{matchLabels: {team: red}}'
    editing 0 external-secrets.io/ClusterPushSecret "$all [$red]" "$all [${red/red/blue}, $red]"
    editing 1 external-secrets.io/ClusterPushSecret "$all [$red]" "$all [${red/red/blue}]"
    same "$(deleted)" 'ClusterPushSecret/a edited?'
}

@test "a PushSecret's copy goes with its source Secret, whoever makes that" {
    local copy='selector: {secret: {name: login}}' maker
    object external-secrets.io/v1 PushSecret shop/a "spec: {deletionPolicy: Delete, $copy}" | chart charts/push
    helm_release shop/push "$(chart_at charts/push)" | put apps/push.yaml
    object v1 Secret shop/login 'stringData: {session: CANARY}' | chart charts/login
    for maker in "$(object v1 Secret shop/login 'stringData: {a: CANARY}')" \
        "$(object external-secrets.io/v1 ExternalSecret shop/other 'spec: {target: {name: login}}')" \
        "$(helm_release shop/login "$(chart_at charts/login)")"; do
        put apps/login.yaml <<<"$maker"
        commit
        rm apps/login.yaml
        merging 1
        same "$(field '.deletions[] | select(.name == "a") | "\(.cause) \(.certain)"')" 'with-secret true'
        lacks "$output" CANARY
    done
    has "$(field '.findings[].toKeep')" 'prune: disabled on HelmRelease/shop/login'
    git checkout --quiet . && chart charts/login </dev/null && sed -i s/1.0.0/1.0.1/ charts/login/Chart.yaml
    merging 1
    has "$(field '.findings[].message')" 'no longer renders Secret/shop/login, so the upgrade deletes the data of PushSecret/a'
    object v1 Secret shop/login '' | put apps/login.yaml
    merging 0
    commit
    object external-secrets.io/v1 ExternalSecret shop/login 'spec: {target: {creationPolicy: Orphan}}' | put apps/kept.yaml
    object external-secrets.io/v1 PushSecret shop/a "spec: {$copy}" | put charts/push/templates/all.yaml
    commit
    rm apps/login.yaml apps/kept.yaml
    merging 0
}

@test "a PushSecret's copy goes with a late policy or a mistyped name too, and stays with an ExternalSecret that lets go" {
    local copy='selector: {secret: {name: login}}'
    object external-secrets.io/v1 ExternalSecret shop/login '' | put apps/login.yaml
    editing 1 external-secrets.io/PushSecret "$copy" "deletionPolicy: Delete, ${copy/login/lgoin}"
    same "$(deleted)" 'PushSecret/a with-secret?'
    sed -i s/lgoin/login/ apps/a.yaml
    yq -i '.spec.target.creationPolicy = "Orphan"' apps/login.yaml
    merging 0
    rm apps/login.yaml
    merging 1 --fail-on error
    one_cluster 'prune: false'
    merging 1 --fail-on error
}

@test "a PushSecret's copy stays where its Secret is guarded, moves or is made again, and goes with a new target" {
    object external-secrets.io/v1 PushSecret shop/a 'spec: {deletionPolicy: Delete, selector: {secret: {name: login}}}' | put apps/a.yaml
    object v1 Secret shop/login '' | marked prune=disabled | put apps/login.yaml
    commit
    rm apps/login.yaml
    merging 0
    object v1 Secret shop/login '' | put apps/login.yaml
    merging 0
    same "$(side_findings)" 'login note change-removes-guard'
    commit
    mv apps/login.yaml clusters/prod/
    merging 0
    rm clusters/prod/login.yaml
    object external-secrets.io/v1 ExternalSecret shop/login 'spec: {target: {creationPolicy: Orphan}}' | put apps/login.yaml
    merging 0
    yq -i '.spec.target.creationPolicy = "Merge"' apps/login.yaml
    merging 1
    yq -i 'del(.spec)' apps/login.yaml
    commit
    yq -i '.spec.target.name = "other"' apps/login.yaml
    merging 1
    same "$(deleted) $(field '.findings[].toKeep')" 'PushSecret/a with-secret leave ExternalSecret/shop/login as it was'
    sed -i s/login/other/ apps/a.yaml
    merging 0
}

@test "a PushSecret is judged by the form that stays in the cluster" {
    local spec='spec: {deletionPolicy: Delete, selector: {secret: {name: login}}}'
    object external-secrets.io/v1 PushSecret shop/a "$spec" | marked prune=disabled | put apps/a.yaml
    object v1 Secret shop/login '' | put apps/login.yaml
    commit
    rm apps/a.yaml apps/login.yaml
    merging 1
    same "$(deleted) $(field '.findings[].file')" 'PushSecret/a with-secret Secret/login pruned apps/login.yaml'
    git checkout --quiet .
    object external-secrets.io/v1 PushSecret shop/a "$spec" | marked ssa=IfNotPresent | put apps/a.yaml
    commit
    sed -i s/login/other/ apps/a.yaml apps/login.yaml
    merging 1
    same "$(deleted)" 'PushSecret/a with-secret Secret/login pruned'
}

@test "a ClusterPushSecret may copy the Secret of its name in any namespace" {
    object external-secrets.io/v1 ClusterPushSecret a 'spec: {pushSecretSpec: {deletionPolicy: Delete, selector: {secret: {name: login}}}}' |
        put apps/a.yaml
    object v1 Secret shop/login '' | put apps/login.yaml
    object v1 Secret shop/other '' | put apps/other.yaml
    commit
    rm apps/other.yaml
    merging 0
    rm apps/login.yaml
    merging 1
    same "$(deleted) $(field '.findings[].severity')" 'ClusterPushSecret/a with-secret? Secret/login pruned warning'
}

@test "a new object whose name has a variable may stand only for one of its kind" {
    claim data 'namespace: shop' | put apps/data.yaml
    one_cluster 'postBuild: {substituteFrom: [{kind: ConfigMap, name: absent}]}'
    commit
    object v1 Secret "shop/'\${APP}'" '' | put apps/data.yaml
    merging 1
    same "$(deleted)" 'PersistentVolumeClaim/data pruned'
    claim "\${APP}" 'namespace: shop' | put apps/data.yaml
    merging 1
    same "$(deleted)" 'PersistentVolumeClaim/data pruned?'
}

@test "a monitor or a backup tool's schedule may go, unless it takes data along" {
    local expected kind spec
    while read -r expected kind spec; do
        object "${kind%/*}/v1" "${kind#*/}" shop/a "spec: {$spec}" | put apps/a.yaml
        commit
        rm apps/a.yaml
        merging "$expected"
    done <<'END'
0 operator.victoriametrics.com/VMSingle removePvcAfterDelete: true
0 velero.io/Schedule schedule: '@daily'
0 k8up.io/Schedule backup: {schedule: '@daily'}
0 longhorn.io/RecurringJob task: backup
0 postgresql.cnpg.io/ScheduledBackup method: volumeSnapshot
1 postgresql.cnpg.io/ScheduledBackup method: volumeSnapshot, backupOwnerReference: self
0 kopiur.home-operations.com/SnapshotSchedule policyRef: {name: a}
1 kopiur.home-operations.com/SnapshotSchedule deletion: {onScheduleDelete: Delete}
0 kopiur.home-operations.com/SnapshotPolicy mover: {cache: {storageClassName: fast}}
1 kopiur.home-operations.com/SnapshotPolicy deletion: {onPolicyDelete: Delete}
0 kopiur.home-operations.com/Restore target: {populator: {}}, mover: {cache: {storageClassName: fast}}
1 kopiur.home-operations.com/Restore target: {pvc: {name: a}}
END
}

@test "the setting that leaves a cloud resource counts for any kind of its operator" {
    local kind setting
    while read -r kind setting; do
        object "${kind%/*}/v1" "${kind#*/}" shop/a 'spec: {storage: {size: 5Gi}}' | put apps/a.yaml
        commit
        rm apps/a.yaml
        merging 1
        git show HEAD:apps/a.yaml | yq "$setting" | put apps/a.yaml
        commit
        rm apps/a.yaml
        merging 0
    done <<'END'
compute.azure.com/Disk .metadata.annotations."serviceoperator.azure.com/reconcile-policy" = "detach-on-delete"
ec2.services.k8s.aws/Volume .metadata.annotations."services.k8s.aws/deletion-policy" = "retain"
redis.cnrm.cloud.google.com/RedisInstance .metadata.annotations."cnrm.cloud.google.com/deletion-policy" = "abandon"
efs.aws.upbound.io/FileSystem .spec.deletionPolicy = "Orphan"
efs.aws.m.upbound.io/FileSystem .spec.managementPolicies = ["Observe"]
END
}

@test "a chart's value that drops a database is found by the short run too, and protect refuses it" {
    echo '{apiVersion: postgresql.cnpg.io/v1, kind: Database, metadata: {name: a}, spec: {ensure: "{{ .Values.is }}"} }' |
        chart charts/store
    helm_release shop/store "$(chart_at charts/store), values: {is: present}" | put apps/store.yaml
    kubectl-remguard protect -n shop | put clusters/prod/protect.yaml
    commit
    sed -i s/present/absent/ apps/store.yaml
    merging 1
    same "$(deleted) $(field '.deletions[].refused')" 'Database/a edited true'
    same "$(field .findings)" "$(merging 1 --full && field .findings)"
}

@test "a Prometheus loses the claims of a replica or a shard only under its own policy" {
    local kind=monitoring.coreos.com/Prometheus policy='storage: {volumeClaimTemplate: {spec: {}}}, persistentVolumeClaimRetentionPolicy:'
    editing 1 "$kind" "$policy {whenScaled: Delete}, replicas: 2" "$policy {whenScaled: Delete}"
    same "$(deleted) $(field '.findings[].toKeep')" 'Prometheus/a edited leave spec.replicas as it was'
    editing 0 "$kind" "$policy {whenScaled: Delete}, shards: 2" "$policy {whenScaled: Delete}, replicas: 2"
    editing 0 "$kind" "$policy {whenDeleted: Delete}, replicas: 2" "$policy {whenDeleted: Delete}"
    editing 1 "$kind" "$policy {whenDeleted: Delete}, shards: 2" "$policy {whenDeleted: Delete}, shardRetentionPolicy: {whenScaled: Retain}"
}

@test "a resource that stops asking for storage is not said to be removed" {
    editing 1 grafana.integreatly.org/Grafana 'storage: {size: 1Gi}' ''
    same "$(deleted)" 'Grafana/a edited?'
    has "$(field '.findings[].message')" 'no longer asks for storage'
    lacks "$output" 'prune: disabled'
    editing 1 a.example/Thing 'storage: {size: 1Gi}' ''
    editing 0 a.example/Thing 'storage: {size: 1Gi}' 'storage: {size: 2Gi}'
}

@test "under force, what CloudNativePG's webhook refuses is an error, and its everyday edits pass" {
    local expected before later
    one_cluster 'force: true'
    while IFS='|' read -r expected before later; do
        editing "$expected" postgresql.cnpg.io/Cluster "$before" "$later" --fail-on error
        same "$(field '.deletions | length')" "$expected"
    done <<'END'
1|imageName: 'a.example:5000/pg:18.1@sha256:0'|imageName: 'a.example:5000/pg:17.6'
1|imageCatalogRef: {major: 14}|imageCatalogRef: {major: 15}
1|walStorage: {size: 1Gi}|instances: 1
1|tablespaces: [{name: a, storage: {size: 2Gi}}]|tablespaces: [{name: a, storage: {size: 1Gi}}]
1|instances: 1|postgresUID: 999
1|instances: 1|replicationSlots: {highAvailability: {slotPrefix: a}}
1|instances: 1|postgresql: {parameters: {wal_level: minimal}}
1|imageName: 'pg:17.5'|imageName: 'pg:17.6', primaryUpdateMethod: switchover, postgresql: {parameters: {a: b}}
1|imageName: 'pg:17.5'|imageName: 'pg:latest'
1|instances: 3, maxSyncReplicas: 1|instances: 1, maxSyncReplicas: 1
1|instances: 2, postgresql: {synchronous: {number: 1}}|instances: 1, postgresql: {synchronous: {number: 1}}
1|resources: {requests: {cpu: 500m}}|resources: {requests: {cpu: 500m}, limits: {cpu: 0.25}}
1|resources: {requests: {memory: 1Gi}}|resources: {requests: {memory: 1Gi}}, postgresql: {parameters: {shared_buffers: 2GB}}
1|instances: 1|postgresql: {parameters: {shared_buffers: 1Gi}}
1|walStorage: {size: 2Gi}|walStorage: {size: 2Gi}, postgresql: {parameters: {max_wal_size: 2GB}}
1|instances: 1|postgresql: {parameters: {min_wal_size: 2GB}}
1|instances: 1|managed: {roles: [{name: app}, {name: postgres}]}
1|backup: {retentionPolicy: 30d}|backup: {retentionPolicy: 30 days}
1|instances: 1|resources: {requests: {memory: 1GB}}
1|instances: 1|logLevel: warn
1|instances: 1|affinity: {tolerations: [{key: a, operator: Exists, value: b}]}
0|instances: 1|affinity: {podAntiAffinityType: required, tolerations: [{key: a, value: b}]}, superuserSecret: {name: a}, logLevel: warning
0|instances: 1|affinity: {}, postgresql: {parameters: {}, pg_hba: [host all all all md5]}
0|instances: 1|instances: 3, managed: {roles: [{name: app}]}, backup: {retentionPolicy: 4w}, monitoring: {enablePodMonitor: true}
0|instances: 1|resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {cpu: 1}}, postgresql: {parameters: {shared_buffers: 256MB, work_mem: 8MB}}
0|imageName: 'pg:17.6', storage: {size: 1Gi}|imageName: 'pg:18.1', storage: {size: 2Gi}, postgresUID: 26, walStorage: {size: 1Gi}
END
}

@test "under force, an edit of a kind whose webhook is not known is not proved safe" {
    editing 0 rabbitmq.com/Queue 'durable: true' 'durable: false'
    one_cluster 'force: true'
    editing 1 postgresql.cnpg.io/Cluster '' 'imageCatalogRef: {major: 14}'
    same "$(deleted)" 'Cluster/a recreated?'
    editing 1 postgresql.cnpg.io/Cluster 'instances: 1' 'instances: 2, bootstrap: {recovery: {source: old}}'
    has "$(field '.findings[] | "\(.severity) \(.message)"')" warning 'spec.bootstrap.recovery.source that may be refused'
    editing 1 postgresql.cnpg.io/Cluster '' "postgresql: {parameters: {archive_command: 'true'}}"
    same "$(deleted)" 'Cluster/a recreated?'
    editing 1 rabbitmq.com/Queue 'durable: true' 'durable: false'
    same "$(deleted) $(field '.findings[].severity')" 'Queue/a recreated? warning'
}

# volume NAME [SPEC]
volume() {
    object v1 PersistentVolumeClaim "shop/$1" "spec: {resources: {requests: {storage: 5Gi}}, ${2-}}"
}

# share POLICY SIZE [SPEC]
share() {
    object v1 PersistentVolume share "spec: {storageClassName: nas, persistentVolumeReclaimPolicy: $1, capacity: {storage: $2}, ${3-}}" |
        put apps/share.yaml
}

# Commits the claim shop/data with this class, removes it, and prints whether its data survives.
survives() {
    commit
    volume data "storageClassName: $1" | put apps/data.yaml
    commit
    rm apps/data.yaml
    merging 1
    field '.deletions[] | select(.name == "data").retained'
}

@test "a static volume retains the data of the claim that must have got it" {
    share Retain 5Gi
    same "$(survives nas) $(survives other)" 'true false'
    share Retain 5Gi 'accessModes: [ReadOnlyMany]'
    same "$(survives 'nas, accessModes: [ReadWriteOnce]') $(survives 'nas, accessModes: [ReadOnlyMany]')" 'false true'
    share Retain 1Gi
    same "$(survives nas)" false
    share Retain 5Gi
    volume rival 'storageClassName: nas' | put apps/rival.yaml
    same "$(survives nas)" false
    share Retain 5Gi 'claimRef: {namespace: shop, name: data}'
    same "$(survives nas)" true
    share Delete 5Gi 'claimRef: {namespace: shop, name: data}'
    same "$(survives nas)" false
}

@test "a pool takes the data of the claims on it, retained or not, and of no others" {
    local pool
    for pool in fast slow; do
        object ceph.rook.io/v1 CephBlockPool "rook/$pool" '' | put "apps/$pool-pool.yaml"
        object storage.k8s.io/v1 StorageClass "$pool" "provisioner: rook.rbd.csi.ceph.com, reclaimPolicy: Retain, parameters: {pool: $pool}" |
            put "apps/$pool-class.yaml"
        volume "$pool" "storageClassName: $pool" | put "apps/$pool.yaml"
    done
    commit
    rm apps/fast-pool.yaml
    merging 1
    same "$(deleted)" 'CephBlockPool/fast pruned PersistentVolumeClaim/fast with-storage'
    rm apps/fast.yaml
    merging 1
    lacks "$output" survives
}

@test "a driver's CRD takes the data of the claims of the class that the driver makes itself" {
    object apiextensions.k8s.io/v1 CustomResourceDefinition volumes.longhorn.io 'spec: {group: longhorn.io, names: {kind: Volume}}' |
        chart charts/disks
    helm_release depot/disks "$(chart_at charts/disks)" | put apps/disks.yaml
    claim files | yq '.spec.storageClassName = "longhorn"' | chart charts/store
    helm_release shop/store "$(chart_at charts/store)" | put apps/store.yaml
    commit
    rm apps/disks.yaml
    merging 1
    has "$(deleted)" 'PersistentVolumeClaim/files with-storage'
    lacks "$output" child
}

@test "a class retains only for the claims that came after its Retain, and a shallow clone can't show that" {
    object storage.k8s.io/v1 StorageClass kept 'provisioner: a.example' | put clusters/prod/class.yaml
    volume old 'storageClassName: kept' | put apps/old.yaml
    commit
    echo 'reclaimPolicy: Retain' >>clusters/prod/class.yaml
    commit
    volume new 'storageClassName: kept' | put apps/new.yaml
    commit
    git clone --quiet --depth 1 "file://$PWD" ../shallow
    rm apps/old.yaml
    guard 1 lint -f . --base HEAD --fail-on error
    has "$output" "StorageClass/kept didn't retain at $(git rev-parse --short=12 HEAD~2)"
    git checkout --quiet . && rm apps/new.yaml
    merging 0 --fail-on error
    cd ../shallow && rm apps/new.yaml
    guard 1 lint -f . --base HEAD --fail-on error
    has "$output" 'git fetch --unshallow'
}

@test "the other claims of a busy folder put no class in doubt" {
    object storage.k8s.io/v1 StorageClass kept 'provisioner: a.example, reclaimPolicy: Retain' | put apps/class.yaml
    volume data 'storageClassName: kept' | put apps/data.yaml
    volume other 'storageClassName: c0' | put apps/other.yaml
    local count
    for count in $(seq 22); do
        commit
        sed -i "s/: c[0-9]*$/: c$count/" apps/other.yaml
    done
    commit
    rm apps/data.yaml
    merging 0 --fail-on error
}

@test "a class that came after a claim is not known to have made its volume" {
    volume old | put apps/old.yaml
    commit
    object storage.k8s.io/v1 StorageClass kept 'provisioner: a.example, reclaimPolicy: Retain' |
        yq '.metadata.annotations."storageclass.kubernetes.io/is-default-class" = "true"' | put clusters/prod/class.yaml
    volume new | put apps/new.yaml
    commit
    rm apps/old.yaml
    guard 1 lint -f . --base HEAD --fail-on error
    has "$output" 'before that class or volume was'
    git checkout --quiet . && rm apps/new.yaml
    merging 0 --fail-on error
}

@test "data survives only by the class that it began with, or by a volume that was there for it" {
    object storage.k8s.io/v1 StorageClass kept 'provisioner: a.example, reclaimPolicy: Retain' | put clusters/prod/kept.yaml
    object storage.k8s.io/v1 StorageClass plain 'provisioner: a.example' | put clusters/prod/plain.yaml
    object postgresql.cnpg.io/v1 Cluster shop/db 'spec: {storage: {size: 5Gi, storageClass: plain}}' | put apps/db.yaml
    volume data 'storageClassName: nas' | put apps/data.yaml
    commit
    sed -i s/plain/kept/ apps/db.yaml
    commit
    share Retain 5Gi
    commit
    rm apps/db.yaml apps/data.yaml
    merging 1
    same "$(field '.deletions[].retained' | xargs)" 'false false'
}

# marked ANNOTATION
marked() {
    yq ".metadata.annotations = {\"kustomize.toolkit.fluxcd.io/${1%=*}\": \"${1#*=}\"}"
}

@test "an edit that Flux never applies deletes nothing, though a new chart under that spec does" {
    { echo '{{ if not .Values.bare }}' && claim files && echo '{{ end }}'; } | chart charts/store
    helm_release shop/store "$(chart_at charts/store 'reconcileStrategy: Revision')" | marked ssa=IfNotPresent | put apps/store.yaml
    object postgresql.cnpg.io/v1 Database shop/a 'spec: {ensure: present}' | marked ssa=IfNotPresent | put apps/a.yaml
    commit
    sed -i s/present/absent/ apps/a.yaml
    yq -i '.spec.values.bare = true' apps/store.yaml
    merging 0
    sed -i 's/ssa: IfNotPresent/reconcile: disabled/' apps/a.yaml
    merging 1
    has "$(field '.findings[].message')" 'once its annotation no longer keeps Flux from applying the edit'
    git checkout --quiet . && yq -i '.spec.releaseName = "other"' apps/store.yaml
    merging 0
    git checkout --quiet . && chart charts/store </dev/null
    merging 1 --fail-on error
}

@test "an edit that an annotation held back is made when that goes" {
    one_cluster 'force: true'
    volume data 'storageClassName: slow' | marked ssa=IfNotPresent | put apps/data.yaml
    volume same 'storageClassName: slow' | marked ssa=ignore | put apps/same.yaml
    object postgresql.cnpg.io/v1 Database shop/a 'spec: {ensure: present}' | marked ssa=ignore | put apps/a.yaml
    commit
    sed -i 's/slow/fast/; s/ensure: present/ensure: absent/' apps/data.yaml apps/a.yaml
    commit
    sed -i '/ssa:/d; /annotations:/d' apps/*.yaml
    merging 1
    same "$(deleted)" 'Database/a edited PersistentVolumeClaim/data recreated'
}

@test "a variable that is not known makes no setting safe" {
    local kind spec x="'\${X}'"
    one_cluster 'postBuild: {substituteFrom: [{kind: Secret, name: v}]}'
    while read -r kind spec; do
        object "${kind%/*}/v1" "${kind#*/}" shop/a "spec: {${spec/X/$x}}" | put apps/a.yaml
        commit
        rm apps/a.yaml
        merging 1
        same "$(field '.findings[].severity')" warning
        merging 0 --var X=Retain
    done <<'END'
postgresql.cnpg.io/Database databaseReclaimPolicy: X
external-secrets.io/PushSecret deletionPolicy: X
s3.aws.upbound.io/Bucket managementPolicies: [X]
apps/StatefulSet persistentVolumeClaimRetentionPolicy: {whenDeleted: X}, volumeClaimTemplates: [{metadata: {name: v}}]
END
    local set='persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, volumeClaimTemplates: [{metadata: {name: v}}]'
    editing 1 apps/StatefulSet "$set, replicas: 2" "$set, replicas: $x"
    same "$(deleted)" 'PersistentVolumeClaim/v-a-1 with-owner?'
    editing 1 apps/StatefulSet "$set, replicas: $x" "$set, replicas: 2"
    same "$(deleted)" 'PersistentVolumeClaim/v-a-2 with-owner?'
    local monitor='storage: {volumeClaimTemplate: {spec: {}}}, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}'
    editing 1 monitoring.coreos.com/Prometheus "$monitor, replicas: 2" "$monitor, replicas: $x"
    same "$(deleted)" 'Prometheus/a edited?'
    editing 1 postgresql.cnpg.io/Database "ensure: $x" 'ensure: absent'
    same "$(deleted)" 'Database/a edited'
    editing 1 postgresql.cnpg.io/Database 'ensure: present' "ensure: $x, databaseReclaimPolicy: delete"
    same "$(deleted)" 'Database/a edited?'
    object v1 Secret flux-system/v 'stringData: {X: CANARY, Y: a}' | put clusters/prod/v.yaml
    object apps/v1 StatefulSet shop/b "spec: {${set/Delete/$x, whenDeleted: Delete}, serviceName: ${x/X/Y}}" | put apps/b.yaml
    commit
    rm apps/b.yaml apps/a.yaml
    merging 1
    same "$(deleted)" 'Database/a pruned PersistentVolumeClaim/v-b-0 with-owner StatefulSet/b pruned'
    git checkout --quiet .
    sed -i 's/Y: a/Y: b/' clusters/prod/v.yaml
    merging 0
    sed -i s/CANARY/absent/ clusters/prod/v.yaml
    merging 2
    has "$(unchecked)" 'a variable of a Secret'
}

@test "a safe setting that an annotation held back doesn't keep the data of an object that goes" {
    object rabbitmq.com/v1 Queue shop/late 'spec: {deletionPolicy: delete}' | marked ssa=IfNotPresent | put apps/late.yaml
    object rabbitmq.com/v1 Queue shop/safe 'spec: {deletionPolicy: retain}' | marked ssa=IfNotPresent | put apps/safe.yaml
    stateful_set shop/set 'persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}' | marked ssa=IfNotPresent | put apps/set.yaml
    commit
    sed -i 's/: delete/: retain/; s/: Delete/: Retain/' apps/late.yaml apps/set.yaml
    commit
    rm apps/safe.yaml
    merging 0
    rm apps/late.yaml apps/set.yaml
    merging 1
    same "$(deleted)" 'PersistentVolumeClaim/v-set-0 with-owner Queue/late pruned StatefulSet/set pruned'
    git checkout --quiet . && rm clusters/prod/apps.yaml
    merging 1
    has "$(deleted)" 'Queue/late pruned'
    one_cluster 'prune: false'
    commit
    rm apps/late.yaml
    merging 0
}
