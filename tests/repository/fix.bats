#!/usr/bin/env bats
# lint --fix and --diff.

load ../support/helpers
load ../support/repository

setup() {
    require kubectl helm yq git
    new_repository
}

changed_files() {
    git status --porcelain | cut -c 4- | xargs
}

# The lines that were added and removed.
changed_lines() {
    git diff --unified=0 | grep '^[-+]' | grep -v '^+++\|^---'
}

# fixes STATUS [FLAG...]: the patch of --diff is what --fix writes, and a second run changes nothing.
fixes() {
    commit
    run -1 --separate-stderr "$REMGUARD" lint -f . "${@:2}" --diff
    same "$(changed_files)" ''
    local patch=$output fixed
    guard "$1" lint -f . --fix "${@:2}"
    local report=$output
    fixed=$(git diff)
    run "-$1" "$REMGUARD" lint -f . --fix "${@:2}"
    same "$(git diff)" "$fixed"
    git checkout --quiet .
    output=$report
    lacks "$patch" hunter2
    [ -z "$patch" ] || git apply <<<"$patch"
    same "$(git diff)" "$fixed"
}

# A cluster whose root gives this patch to the releases of every Kustomization.
root_patch() {
    flux_kustomization apps ./apps | put tree/apps.yaml
    { flux_kustomization root ./tree && cat <<END; } | put clusters/prod/root.yaml
  patches:
    - target: {kind: Kustomization}
      patch: |-
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: any}
        spec:
          patches:
            - target: {kind: HelmRelease}
              patch: |-
                apiVersion: helm.toolkit.fluxcd.io/v2
                kind: HelmRelease
                metadata: {name: any}
                spec:
                  install:
                    remediation:
                      retries: 3 # enough
END
    helm_release apps/a | put apps/a.yaml
    helm_release apps/b "${1-}" | put apps/b.yaml
}

@test "releases in random styles change only in the meant fields and bytes" {
    require python3
    "$ROOT/tests/support/fix_styles.py" "$REMGUARD" retry retry
    "$ROOT/tests/support/fix_styles.py" "$REMGUARD" keep keep-rollback --seeds 120 180
}

@test "one root patch is edited in place of every release" {
    require flux
    root_patch
    guard 1 lint -f .
    has "$output" 'One change fixes 2 releases: see it with --diff, make it with --fix.'
    fixes 0
    has "$output" 'Fixed 2 releases by changing clusters/prod/root.yaml.' 'cost: a failed upgrade is then no longer rolled back'
    same "$(changed_lines)" <<'END'
+                    strategy:
+                      name: RetryOnFailure
+                      retryInterval: 1m
+                  upgrade:
+                    strategy:
+                      name: RetryOnFailure
+                      retryInterval: 1m
END
    same "$(flux_build clusters/prod/root.yaml | grep -c 'name: RetryOnFailure')" 6
    git checkout --quiet .
    guard 0 lint -f . --fix=keep-rollback
    same "$(changed_lines)" $'-                      retries: 3 # enough\n+                      retries: 0 # enough'
}

@test "a root patch is left alone where it would change a release that has no finding" {
    root_patch
    fixes 0 --ignore apps/b
    same "$(changed_files)" apps/a.yaml
    git checkout --quiet .
    guard 1 lint -f . --fix=keep-rollback --ignore apps/b
    same "$(changed_files)" ''
    has "$output" 'not fixed (apps/a): an edit of clusters/prod/root.yaml would also change apps/b in clusters/prod' \
        "Add this by hand at $(line_of clusters/prod/root.yaml retries):" 'retries: 0'
}

@test "a release's own retryInterval is not overridden" {
    root_patch 'install: {strategy: {name: RetryOnFailure, retryInterval: 9m}}, upgrade: {strategy: {name: RetryOnFailure}}'
    fixes 0
    same "$(changed_files)" clusters/prod/root.yaml
    lacks "$(changed_lines)" retryInterval
}

@test "a shared base is edited only if that is right for every cluster" {
    local cluster
    helm_release apps/a "$RETRIES" | put base/a.yaml
    put base/kustomization.yaml 'resources: [a.yaml]'
    for cluster in prod stage; do
        flux_kustomization apps ./overlays/$cluster | put clusters/$cluster/apps.yaml
        put overlays/$cluster/kustomization.yaml 'resources: [../../base]'
    done
    fixes 0
    same "$(changed_files)" base/a.yaml
    git checkout --quiet .
    echo 'patches: [{target: {kind: HelmRelease}, patch: "- {op: remove, path: /spec/install}"}]' >>overlays/stage/kustomization.yaml
    fixes 1
    same "$(changed_files)" ''
    has "$output" 'an edit of base/a.yaml would also change apps/a in clusters/stage'
}

@test "a component's JSON patch gets the operations that each release can take" {
    one_cluster 'components: [../component]'
    put component/kustomization.yaml <<'END'
kind: Component
apiVersion: kustomize.config.k8s.io/v1alpha1
patches:
- target: {kind: HelmRelease}
  patch: |
    - op: add
      path: /spec/install
      value:
        remediation: {retries: 3}
END
    helm_release apps/a 'upgrade: {force: true}' | put apps/a.yaml
    fixes 0
    has "$(changed_lines)" $'+    - op: add\n+      path: /spec/upgrade/strategy\n+      value:\n+        name: RetryOnFailure'
    git checkout --quiet .
    helm_release apps/b | put apps/b.yaml
    fixes 0
    has "$(cat apps/a.yaml)" 'force: true'
    guard 0 lint -f . -o json
    same "$(field '[.judged[].upgrade.strategy] | join(" ")')" 'RetryOnFailure RetryOnFailure'
}

@test "an anchor is edited where that is right, and refused where it reaches further" {
    { helm_release apps/a && echo '  install: &policy {remediation: {retries: 3}}' && echo '  upgrade: *policy'; } >a.yaml
    fixes 0
    same "$(changed_lines | tail -n 1)" '+  install: &policy {remediation: {retries: 3}, strategy: {name: RetryOnFailure, retryInterval: 1m}}'
    git checkout --quiet .
    guard 1 lint -f . --fix=keep-rollback
    has "$output" 'not fixed (apps/a): an edit of ./a.yaml would change more of it than the fix'
    echo '  values: {copy: *policy}' >>a.yaml
    fixes 1
    same "$(changed_files)" ''
}

@test "an edit that breaks a build is found, and the others are made" {
    one_cluster
    local name
    for name in a b c; do
        helm_release apps/$name "$RETRIES" | put apps/$name.yaml
    done
    put apps/kustomization.yaml 'resources: [a.yaml, b.yaml, c.yaml]
patches: [{target: {name: b}, patch: "- {op: test, path: /spec/install, value: {remediation: {retries: 3}}}"}]'
    fixes 1
    same "$(changed_files)" 'apps/a.yaml apps/c.yaml'
    has "$output" 'not fixed (apps/b): the edit would break a build'
}

@test "time-outs and never-reinstalled are fixed, and a child is left with a patch for its parent" {
    one_cluster
    helm_release apps/child "timeout: 20m, $RETRIES" | chart charts/parent
    helm_release apps/parent "$(chart_at charts/parent), upgrade: {remediation: {retries: 1}}" | put apps/parent.yaml
    helm_release apps/kept "$RETRIES, uninstall: {keepHistory: true}" | put apps/kept.yaml
    fixes 0 --disable install-uninstalls
    same "$(yq '.spec.install.replace' apps/kept.yaml) $(yq '.spec.install.timeout + " " + .spec.upgrade.timeout' apps/parent.yaml)" 'true 1h29m 23m'
    guard 1 lint -f . --fix
    same "$(changed_files)" 'apps/kept.yaml apps/parent.yaml'
    has "$output" "not fixed (apps/child): it comes from a chart's template" 'add this to its parent apps/parent at apps/parent.yaml:2:'
    sed -n '/add this to its parent/,/^[^ ]/s/^  \(spec:\|  .*\)/\1/p' <<<"$output" >../by-hand.yaml
    yq -i '. * load("../by-hand.yaml")' apps/parent.yaml
    guard 0 lint -f .
}

@test "modes stay, and neither a SOPS file nor a file outside the folder is written" {
    helm_release apps/a "$RETRIES" | put apps/a.yaml
    { helm_release apps/b "$RETRIES" && echo 'sops: {mac: abc}'; } | put apps/b.yaml
    helm_release apps/c "$RETRIES" | put outside/c.yaml
    ln -s ../outside/c.yaml apps/c.yaml
    chmod 640 apps/a.yaml
    commit
    ln apps/a.yaml ../hard-link
    guard 1 lint -f apps --fix
    same "$(changed_files) $(stat -c %a apps/a.yaml)" 'apps/a.yaml 640'
    has "$output" 'apps/b.yaml is encrypted with SOPS' 'c.yaml lies outside the given folder'
    lacks "$(cat ../hard-link)" RetryOnFailure
    guard 1 lint -f apps/c.yaml --fix
    same "$(changed_files)" apps/a.yaml
}

@test "if one file can't be written, none is" {
    helm_release apps/a "$RETRIES" | put a.yaml
    helm_release apps/b "$RETRIES" | put locked/b.yaml
    commit
    local as_user=()
    [ "$(id -u)" -ne 0 ] || as_user=(setpriv --bounding-set -dac_override --inh-caps -dac_override)
    chmod a-w locked
    run -2 "${as_user[@]}" "$REMGUARD" lint -f . --fix
    chmod u+w locked
    has "$output" 'cannot write ./locked/b.yaml: Permission denied; no file was changed'
    same "$(changed_files)" ''
}

@test "no report overwrites a file that lint reads, even if the run fails first" {
    one_cluster
    helm_release apps/db "$(chart_at charts/db), $RETRIES" | put base/db.yaml
    put apps/kustomization.yaml '{resources: [../base/db.yaml], configMapGenerator: [{name: a, files: [notes]}]}'
    put apps/notes words
    claim data | chart charts/db
    put charts/db/values.yaml 'a: b'
    put charts/db/files/data words
    put .remguard.yaml 'verbose: true'
    put .sourceignore docs
    put .gitignore build
    commit
    local file
    for file in base/db.yaml apps/{kustomization.yaml,notes} charts/db/{Chart.yaml,values.yaml,templates/all.yaml,files/data} \
        .remguard.yaml .sourceignore .gitignore .git/HEAD; do
        refused "would overwrite $file" lint -f clusters --fix --report "json=$file"
        refused '' lint -f clusters --disable no-rule --report "json=$file"
    done
    refused 'would overwrite' lint -f charts/db --report json=charts/db/values.yaml
    same "$(changed_files)" ''
    helm_release apps/child | chart charts/db
    local reports=()
    for file in text json junit github markdown sarif; do
        reports+=(--report "$file=charts/db/report-$file")
    done
    guard 0 lint -f charts/db "${reports[@]}"
    guard 0 lint -f charts/db "${reports[@]}"
    put unrelated words
    guard 0 lint -f . --fail-on error --report json=unrelated
    same "$(jq .schemaVersion unrelated)" 1
}

@test "nothing is fixed from a pipe, or while a build fails" {
    helm_release apps/a "$RETRIES" | put apps/a.yaml
    INPUT=apps/a.yaml refused 'need files or folders, and not standard input' lint --fix
    refused '--fix takes retry|keep-rollback' lint -f . --fix=all
    one_cluster && flux_kustomization other ./other | put clusters/prod/other.yaml
    put other/kustomization.yaml 'resources: [missing.yaml]'
    commit
    refused 'nothing is fixed' lint -f . --fix
    same "$(changed_files)" ''
}

@test "a List of 2000 releases is fixed as fast as so many documents" {
    helm_release apps/a "$RETRIES" | yq -o json |
        jq '{apiVersion: "v1", items: [.metadata.name = "a\(range(2000))"], kind: "List"}' >list.json
    yq -P -o yaml list.json >list.yaml
    local file
    for file in list.json list.yaml; do
        run -0 timeout 60 "$REMGUARD" lint -f $file --fix
        same "$(yq -o json $file | jq -c '[.items[].spec.upgrade.strategy.name] | [length, unique]')" '[2000,["RetryOnFailure"]]'
    done
}

@test "2000 releases that can't be fixed are all told, in little memory" {
    helm_release apps/a "$RETRIES" | yq -o json | jq -r '.sops = {} | .metadata.name = "a\(range(2000))" | "---", tojson' >all.yaml
    cap_memory 500
    run -1 "$REMGUARD" lint --no-build -f all.yaml --diff --verbose
    same "$(grep -c 'is encrypted with SOPS' <<<"$output")" 2000
}

@test "SARIF's fix is the same edit" {
    require python3
    root_patch
    commit
    guard 1 lint -f . -o sarif
    same "$(changed_files)" ''
    field '.runs[0].results[0].fixes[0].artifactChanges[0]' | python3 -c '
import json, sys
change = json.load(sys.stdin)
lines = open(change["artifactLocation"]["uri"]).readlines()
for each in reversed(change["replacements"]):
    region = each["deletedRegion"]
    lines[region["startLine"] - 1 : region["endLine"] - 1] = each["insertedContent"]["text"]
print("".join(lines), end="")' >../from-sarif.yaml
    guard 0 lint -f . --fix -o json
    same "$(field '.findings | length')" 0
    cmp ../from-sarif.yaml clusters/prod/root.yaml
}

@test "a patch's context shows no value, no Secret, and nothing that those refer to" {
    cat >a.yaml <<END
apiVersion: v1
kind: Secret
stringData:
  password: hunter2
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: a}, spec: {
  chartRef: {name: a}, serviceAccountName: &name hunter2,
  $RETRIES,
  interval: 1h,
  values: {account: *name}}}
$(helm_release apps/b)
  values:
    password: hunter2
    # old: hunter2
  $RETRIES
---
stringData: {password: hunter2}
kind: Secret
END
    fixes 0
    same "$(grep -c RetryOnFailure a.yaml)" 4
    git checkout --quiet .
    local values
    for values in $'values:\n    # password: hunter2\n    a: b' 'values: {} # hunter2' $'values: {}\n    # password: hunter2'; do
        printf '%s\n' "$(helm_release apps/b "$RETRIES, suspend: false")" "  $values" >a.yaml
        fixes 0
    done
    git checkout --quiet . && rm a.yaml
    helm_release apps/c | put c.yaml
    put kustomization.yaml <<'END'
resources: [c.yaml]
patches:
  - target: {kind: HelmRelease}
    patch: |
      - {op: add, path: /spec/values, value: {password: hunter2}}
      - op: add
        path: /spec/install
        value: {remediation: {retries: 3}}
secretGenerator:
  - {name: a, literals: [password=hunter2]}
END
    fixes 0
}

@test "an edit that can't be printed without a value is left to --fix" {
    helm_release apps/a "$RETRIES" | put a.yaml
    helm_release apps/b "$RETRIES, values: {password: hunter2}" | yq -o json -I 0 | put b.json
    { helm_release apps/c "$RETRIES" && echo '  values: {password: hunter2}'; } | put c.yaml
    commit
    guard 1 lint -f . --diff
    lacks "$output$stderr" hunter2
    has "$stderr" "The patch leaves out ./b.json and ./c.yaml, as it can't be printed without values; --fix makes"
    git apply <<<"$output"
    same "$(changed_files)" a.yaml
    guard 1 lint -f . -o sarif
    lacks "$output" hunter2
    same "$(field '.runs[0].results[] | "\(.fixes | length) \(.message.text | contains("--fix makes this change"))"')" $'0 true\n1 false'
    guard 0 lint -f . --fix
}

@test "the hooks run under the real pre-commit" {
    require pre-commit
    export PRE_COMMIT_HOME=$BATS_TEST_TMPDIR/pre-commit
    git init --quiet ../hooks && cp "$ROOT/.pre-commit-hooks.yaml" ../hooks/ && (cd ../hooks && commit)
    one_cluster
    helm_release apps/a "$RETRIES" | put apps/a.yaml
    helm_release apps/b | put apps/b.yaml
    put .pre-commit-config.yaml "repos: [{repo: ../hooks, rev: $(git -C ../hooks rev-parse HEAD), hooks: [{id: remguard-changes}]}]"
    commit
    run -1 pre-commit try-repo ../hooks remguard --all-files
    has "$output" '[install-uninstalls]'
    pre-commit install
    echo '# a comment' >>apps/a.yaml && commit
    git rm --quiet apps/b.yaml
    run -1 git commit --message removal
    has "$output" 'apps/b: its HelmRelease is removed'
}
