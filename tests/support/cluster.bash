# shellcheck shell=bash
# A real control plane on loopback for each test file that loads this.

CLUSTER_PROGRAMS=(etcd kube-apiserver kubectl flux openssl python3)

# bats can't skip a whole file, so this only stands back, and each test's setup calls require_cluster.
setup_file() {
    local program
    for program in "${CLUSTER_PROGRAMS[@]}"; do
        is_installed "$program" || return 0
    done
    export LAB=$BATS_FILE_TMPDIR/lab
    export LAB_KUBECONFIG=$LAB/kubeconfig
    export KUBECONFIG=$LAB_KUBECONFIG
    lab start
    fill_cluster
}

# A file whose tests share some objects defines its own.
fill_cluster() {
    :
}

teardown_file() {
    [ -z "${LAB-}" ] || lab stop
}

require_cluster() {
    require "${CLUSTER_PROGRAMS[@]}"
}

lab() {
    "$ROOT/tests/lab/labctl.py" "$1" "$LAB" "${@:2}"
}

# allow NAMESPACE VERBS RESOURCES: gives the user of the context "limited" these rights there, and no others.
allow() {
    kubectl delete rolebinding,role limited -n "$1" --ignore-not-found >/dev/null
    kubectl create role limited -n "$1" --verb="$2" --resource="$3" >/dev/null
    kubectl create rolebinding limited -n "$1" --role=limited --user=limited >/dev/null
    eventually kubectl --context limited auth can-i "${2%%,*}" "${3%%,*}" -n "$1" --quiet
}

# Puts a kubectl before the real one that notes its arguments in $KUBECTL_RUNS.
count_kubectl_runs() {
    export KUBECTL_RUNS=$BATS_TEST_TMPDIR/runs KUBECTL_PATH=$BATS_TEST_TMPDIR/counting-kubectl
    printf '#!/bin/sh\necho "$*" >>%q\nexec %q "$@"\n' "$KUBECTL_RUNS" "$(command -v kubectl)" >"$KUBECTL_PATH"
    chmod +x "$KUBECTL_PATH"
}

# Sets $SERVER to the flag that leads through it. It shows the fault that the file "fault" names.
start_faulty_proxy() {
    kubectl proxy --port 0 >proxy.log 2>&1 3>&- &
    PROXIES=("$!")
    eventually grep -q 127.0.0.1 proxy.log
    "$ROOT/tests/support/faulty_proxy.py" "$(sed 's/.*://; q' proxy.log)" fault >port 2>/dev/null 3>&- &
    PROXIES+=("$!")
    eventually test -s port
    # shellcheck disable=SC2034 # for the test
    SERVER=--server=http://127.0.0.1:$(cat port)
}

stop_faulty_proxy() {
    [ -z "${PROXIES-}" ] || kill "${PROXIES[@]}"
}
