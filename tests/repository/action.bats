#!/usr/bin/env bats
# The GitHub Action and the GitLab recipe, in a shallow clone such as a runner makes.
# shellcheck disable=SC2016,SC2030,SC2031 # quoted code is meant for other shells, and each test has its own inputs

load ../support/helpers
load ../support/repository

BRANCH='release/$(touch${IFS}hacked)'

setup() {
    require kubectl helm yq git jq curl python3
    new_repository
    git checkout --quiet -b "$BRANCH"
    export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always
    git init --quiet ../module
    (cd ../module && claim data 'namespace: shop' | put data.yaml && claim kept 'namespace: shop' | put kept.yaml && commit)
    bootstrap clusters/prod
    one_cluster
    git submodule --quiet add "file://$BATS_TEST_TMPDIR/module" apps
    commit
    git checkout --quiet -b topic
    (cd ../module && rm data.yaml && commit)
    git submodule --quiet update --remote
    commit
    export RUNNER_TEMP=$BATS_TEST_TMPDIR/temp GITHUB_ACTION_PATH=$BATS_TEST_TMPDIR/action GITHUB_EVENT_NAME=pull_request
    export GITHUB_EVENT_PATH=$RUNNER_TEMP/event.json GITHUB_STEP_SUMMARY=$RUNNER_TEMP/summary GITHUB_OUTPUT=$RUNNER_TEMP/output
    export GITHUB_REPOSITORY=team/fleet
    mkdir -p "$RUNNER_TEMP" "$GITHUB_ACTION_PATH"/{scripts,build}
    cp "$ROOT/scripts/action" "$GITHUB_ACTION_PATH/scripts/"
    ln -s "$REMGUARD" "$GITHUB_ACTION_PATH/build/kubectl-remguard"
    jq -n --arg branch "$BRANCH" '{pull_request: {number: 7, base: {ref: $branch}, head: {sha: "0123456789012345678901234567890123456789"}}}' >"$GITHUB_EVENT_PATH"
    declare -gA with=([token]=writer)
}

teardown() {
    [ -z "${server-}" ] || kill "$server"
}

# Goes into what actions/checkout leaves: GitHub's merge commit alone.
check_out() {
    cd "$BATS_TEST_TMPDIR/repository" || return
    git update-ref refs/pull/7/merge "$(git commit-tree -p "$BRANCH" -p topic -m merge 'topic^{tree}')"
    cd "$(mktemp -d "$BATS_TEST_TMPDIR/runner.XXXXXX")" || return
    git init --quiet && git remote add origin "file://$BATS_TEST_TMPDIR/repository"
    git fetch --quiet --depth 1 --no-tags origin refs/pull/7/merge && git checkout --quiet FETCH_HEAD
}

# The steps of action.yml that run a script, with the inputs in $with. The tests of packaging run the first.
run_steps() {
    local action step name input variables
    action=$(yq -o json "$ROOT/action.yml")
    while read -r step; do
        variables=()
        while read -r name input; do
            variables+=("$name=${with[$input]-$(jq -r --arg input "$input" '.inputs[$input].default' <<<"$action")}")
        done < <(jq -r '.env // {} | to_entries[] | "\(.key) \(.value | capture("inputs.(?<name>[a-z-]+)").name)"' <<<"$step")
        env "${variables[@]}" bash -eo pipefail -c "$(jq -r .run <<<"$step")" </dev/null || return
    done < <(jq -c '[.runs.steps[] | select(.run)][1:][]' <<<"$action")
}

@test "the action and the workflows pass actionlint, and no expression stands in a script" {
    require actionlint
    mkdir -p .github/workflows guard && cp "$ROOT/action.yml" guard/
    cp "$ROOT"/.github/workflows/* .github/workflows/
    sed -n '/^# .github\/workflows/,/^```/p' "$ROOT/docs/pull-requests.md" | sed '$d; s|uses: OWNER.*|uses: ./guard|' >.github/workflows/manual.yaml
    # actionlint reads an action's inputs, but steps only in a workflow.
    yq '{"on": {"workflow_call": {"inputs": (.inputs | map_values({"type": "string"}))}},
        "jobs": {"steps": {"runs-on": "ubuntu-latest", "steps": .runs.steps}}}' guard/action.yml >.github/workflows/steps.yaml
    grep -q ./guard .github/workflows/manual.yaml
    actionlint
    lacks "$(yq -N '.. | select(has("run")).run' .github/workflows/*)" '${{'
}

@test "it gets the history and the submodules, annotates, writes the summary, and passes once the loss is accepted" {
    check_out
    with[arguments]=$'--harmless $(touch${IFS}hacked)\n--disable install-uninstalls'
    run -1 run_steps
    has "$output" '::error file=apps/data.yaml,line=2,' 'merging this deletes a volume'
    has "$(cat "$GITHUB_STEP_SUMMARY")" '**Merging this deletes a volume.**'
    [ ! -e hacked ]
    (cd ../repository && git commit --quiet --allow-empty -m '$(touch hacked)' --trailer 'Remguard-Accept: */shop/data' && commit)
    check_out
    run -0 run_steps
    has "$output" 'accepted: merging this deletes a volume'
    GITHUB_EVENT_NAME=pull_request_target run -2 run_steps
}

@test "it keeps one comment up to date, leaves a stranger's alone, and gets by without the right to write" {
    local comments=$RUNNER_TEMP/comments.json
    echo '[]' >"$comments"
    "$ROOT/tests/support/github_api.py" "$RUNNER_TEMP" 2>/dev/null 3>&- &
    server=$!
    eventually test -s "$RUNNER_TEMP/address"
    GITHUB_API_URL=$(cat "$RUNNER_TEMP/address")
    export GITHUB_API_URL
    check_out
    with[comment]=true with[token]=reader
    run -1 run_steps
    has "$output" '::warning::remguard could not comment'
    with[token]=writer with[base]=HEAD
    run -0 run_steps
    same "$(cat "$comments")" '[]'
    with[base]=''
    run -1 run_steps
    edit "$comments" '[range(120) as $id | .[0] + {$id, user: {type: "User"}}] + [.[0] + {id: 120}]'
    with[base]=HEAD
    run -0 run_steps
    same "$(jq -r '"\(length) \(map(select(.body | contains("deletes no data")).id))"' "$comments")" '121 [120]'
}

@test "it fetches charts into the cache, and has that saved only when it grew" {
    cd "$BATS_TEST_TMPDIR/repository"
    claim files | chart ../store
    mkdir ../served && helm package ../store --destination ../served && helm repo index ../served
    python3 -u -m http.server --bind 127.0.0.1 --directory ../served 0 >../port 2>/dev/null 3>&- &
    server=$!
    eventually test -s ../port
    {
        object source.toolkit.fluxcd.io/v1 HelmRepository shop/charts "spec: {url: '$(grep -o 'http://[0-9.:]*' ../port)'}"
        helm_release shop/store "$RETRIES"
    } | put clusters/prod/store.yaml
    commit
    check_out
    run -1 run_steps
    has "$output" 'PersistentVolumeClaim/files'
    run -1 run_steps
    same "$(cat "$GITHUB_OUTPUT")" fetched=true
}

@test "the GitLab recipe writes a Code Quality report" {
    sed -n '/^# .gitlab-ci.yml/,/^```/p' "$ROOT/docs/pull-requests.md" | sed '$d' >../recipe.yaml
    git clone --quiet --recurse-submodules --single-branch "file://$PWD" ../runner && cd ../runner
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME=$BRANCH run -1 sh -ec "$(yq '.remguard.script[]' ../recipe.yaml)"
    same "$(jq -r '.[0].location.path' "$(yq .remguard.artifacts.reports.codequality ../recipe.yaml)")" apps/data.yaml
    [ ! -e hacked ]
}

@test "a forced push is compared with what it replaces" {
    git checkout --quiet "$BRANCH" && git submodule --quiet update
    claim late 'namespace: shop' | put clusters/prod/late.yaml
    commit
    jq -n --arg before "$(git rev-parse HEAD)" '{before: $before}' >"$GITHUB_EVENT_PATH"
    git reset --quiet --hard HEAD^
    git config uploadpack.allowAnySHA1InWant true
    git clone --quiet --depth 1 "file://$PWD" ../runner && cd ../runner
    GITHUB_EVENT_NAME=push run -1 run_steps
    has "$output" PersistentVolumeClaim/shop/late
}
