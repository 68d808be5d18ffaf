#!/usr/bin/env bats
# The two ways to install: the krew packages, and `make install` from a clone.
# shellcheck disable=SC2030,SC2031 # each test is meant to have its own PATH and KREW_ROOT

load ../support/helpers

setup_file() {
    export ORIGIN=$BATS_FILE_TMPDIR/origin CLONE=$BATS_FILE_TMPDIR/clone
    export PACKAGES=$CLONE/dist PLATFORMS='linux_amd64 linux_arm64 darwin_amd64 darwin_arm64'
    export KREW_NO_UPGRADE_CHECK=1
    # Compiling musl takes minutes. Our own objects are in another cache, which no two clones share.
    export ZIG_GLOBAL_CACHE_DIR=${ZIG_GLOBAL_CACHE_DIR:-$ROOT/build/dist/zig-runtime}
    # The make that runs the tests must not steer the ones that they run.
    unset MAKEFLAGS MFLAGS MAKELEVEL BUILD CFLAGS LDFLAGS DESTDIR DIST DOWNLOAD_URL KREW_OS KREW_ARCH
    unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
    commit_working_tree
    git clone -q "file://$ORIGIN" "$CLONE"
    VERSION=$(sed -n 's/^VERSION = //p' "$CLONE/Makefile")
    export VERSION
}

setup() {
    export KREW_ROOT=$BATS_TEST_TMPDIR/krew
    # The checkout's own binary must not answer in place of the installed one.
    PATH=$(path_without kubectl-remguard)
    use_recording child-teardown
}

teardown() {
    [ -z "${server-}" ] || kill "$server"
}

# So that the clones have the changes that aren't committed yet.
commit_working_tree() {
    git init -q "$ORIGIN"
    git -C "$ROOT" ls-files -z --cached --others --exclude-standard -- . ':!tests' |
        tar -C "$ROOT" --create --null --ignore-failed-read --files-from - | tar -C "$ORIGIN" --extract
    git -C "$ORIGIN" add .
    git -C "$ORIGIN" -c user.name=test -c user.email=test@example.invalid -c commit.gpgSign=false commit -qm test
}

path_without() {
    local folders folder kept=''
    IFS=: read -ra folders <<<"$PATH"
    for folder in "${folders[@]}"; do
        [ -x "$folder/$1" ] || kept+=:$folder
    done
    echo "${kept#:}"
}

make_in() {
    make -s -j "$(nproc)" -C "$@"
}

need_packages() {
    require zig apt-get dpkg-source "$@"
    [ -f "$PACKAGES/remguard.yaml" ] || make_in "$CLONE" dist
}

archive_of() {
    echo "$PACKAGES/kubectl-remguard_${VERSION}_$1.tar.gz"
}

native_platform() {
    echo "linux_$(dpkg --print-architecture)"
}

krew_install() {
    KREW_OS=${1%_*} KREW_ARCH=${1#*_} kubectl krew install --manifest="$PACKAGES/remguard.yaml" \
        --archive="$(archive_of "$1")"
}

# COMMAND...: the plugin, which must find teardowns in JSON and in YAML.
finds_teardowns() {
    run -1 "$@" check cluster -f helmreleases.json -f events.json
    has "$output" 'cluster-cni (child of cluster): torn down' 'metrics-agent (child of metrics): torn down'
    run -1 "$@" check -f "$ROOT/tests/reports/events-only-teardown.yaml"
    has "$output" 'torn down'
    # Only the gzip in Helm's Secret names this hook.
    run -1 "$@" lint -f helmreleases.json -f storage.json
    has "$output" 'post-delete hook Job/metrics-agent-post-delete deletes volumes'
}

# LOAD: the shell command that defines the shim's functions.
shim_answers() {
    local script="set -eu; $1; helmrelease_has_teardown \"\$@\" -f helmreleases.json -f events.json"
    run -0 sh -c "$script" sh child-teardown/cluster
    has "$output" cluster-cni metrics-agent
    lacks "$output" 'answers yes'
    run -1 sh -c "$script" sh child-teardown/cluster-dns
}

plugin_works_from_path() {
    run -0 kubectl remguard version
    has "$output" "$VERSION"
    finds_teardowns kubectl remguard
    # shellcheck disable=SC2016 # for the inner shell
    shim_answers 'eval "$(kubectl remguard shim)"'
}

@test "krew installs the archive, and the plugin and the shim work through it" {
    need_packages kubectl kubectl-krew
    run ! kubectl remguard version
    run -0 krew_install "$(native_platform)"
    # shellcheck disable=SC2016 # the caveats' own words
    has "$output" 'kubectl remguard completion kubectl' 'eval "$(kubectl remguard shim)"'
    PATH=$KREW_ROOT/bin:$PATH plugin_works_from_path
}

@test "the caveats' commands turn completion on" {
    need_packages kubectl kubectl-krew
    krew_install "$(native_platform)"
    PATH=$KREW_ROOT/bin:$PATH
    sh -ec "$(grep 'helper[="]' "$PACKAGES/remguard.yaml")"
    run -0 kubectl __complete remguard expl
    has "$output" explain
}

@test "krew installs each platform's binary, with the licences, the shim, the completions and the man page" {
    need_packages kubectl kubectl-krew file
    local -A formats=(
        [linux_amd64]='ELF 64-bit*x86-64*statically linked*' [linux_arm64]='ELF 64-bit*aarch64*statically linked*'
        [darwin_amd64]='Mach-O 64-bit x86_64 executable*' [darwin_arm64]='Mach-O 64-bit arm64 executable*'
    )
    local platform format store
    for platform in $PLATFORMS; do
        KREW_ROOT=$BATS_TEST_TMPDIR/$platform
        store=$KREW_ROOT/store/remguard/v$VERSION
        krew_install "$platform"
        format=$(file -bL "$KREW_ROOT/bin/kubectl-remguard")
        # shellcheck disable=SC2053 # a pattern
        [[ $format == ${formats[$platform]} ]] || fail "$platform: $format"
        [ -x "$store/kubectl-remguard" ]
        [ -x "$store/completions/kubectl_complete-remguard" ]
        cmp "$store/LICENSE" "$CLONE/LICENSE"
        cmp "$store/remediation-guard.sh" "$CLONE/shell/remediation-guard.sh"
        diff -r "$store/completions" "$CLONE/completions"
        grep -q '^\.TH KUBECTL-REMGUARD' "$store/kubectl-remguard.1"
        grep -q 'Kirill Simonov' "$store/licenses/libyaml.txt"
        grep -q 'Dave Gamble' "$store/licenses/cJSON.txt"
        grep -q 'Mark Adler' "$store/licenses/zlib.txt"
        grep -q 'Aaron D. Gifford' "$store/licenses/libmd.txt"
        grep -q 'CivetWeb developers' "$store/licenses/civetweb.txt"
        grep -q 'Zig contributors' "$store/licenses/zig.txt"
        [[ $platform == darwin_* ]] || grep -q 'Rich Felker' "$store/licenses/musl.txt"
    done
}

@test "the manifest has each archive's checksum beside its address" {
    need_packages
    local platform archive
    for platform in $PLATFORMS; do
        archive=$(archive_of "$platform")
        has "$(grep -FA1 "uri: \"https://downloads.invalid/v$VERSION/${archive##*/}\"" "$PACKAGES/remguard.yaml")" \
            "sha256: \"$(sha256sum <"$archive" | cut -d' ' -f1)\""
    done
    lacks "$(<"$PACKAGES/remguard.yaml")" @
}

@test "krew downloads from DOWNLOAD_URL" {
    need_packages kubectl kubectl-krew python3
    mkdir served
    python3 -u -m http.server --bind 127.0.0.1 --directory served 0 >server.log 2>&1 3>&- &
    server=$!
    eventually grep -q 'port [0-9]' server.log
    local port
    port=$(sed -n 's/.* port \([0-9]*\) .*/\1/p' server.log)
    run -0 make_in "$CLONE" dist DIST="$PWD/served" DOWNLOAD_URL="http://127.0.0.1:$port/"
    lacks "$output" placeholder
    kubectl krew install --manifest=served/remguard.yaml
    run -0 "$KREW_ROOT/bin/kubectl-remguard" version
}

@test "the Linux arm64 binary works under qemu-user" {
    need_packages qemu-aarch64
    tar -xf "$(archive_of linux_arm64)" kubectl-remguard
    finds_teardowns qemu-aarch64 ./kubectl-remguard
}

@test "the static binary, with its own allocator, reads YAML strings of any length as the host's does" {
    need_packages
    tar -xf "$(archive_of "$(native_platform)")" kubectl-remguard
    local length text
    for length in 1 15 16 17 255 256 257 511 512 5000 300000 3; do
        text=$(seq -s x 100000 | cut -c "-$length")
        cat <<YAML
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {namespace: lengths, name: r$length}
status:
  conditions:
    - {type: Ready, status: "False", reason: InstallFailed, message: &a$length !!str "m$text"}
    - {type: Released, status: "False", reason: InstallFailed, message: *a$length}
YAML
    done >lengths.yaml
    run -0 ./kubectl-remguard list -f lengths.yaml -o json
    has "$output" r300000 m1x2x3x4x5x6x7x8
    same "$output" "$("$CLONE/build/kubectl-remguard" list -f lengths.yaml -o json)"
}

@test "a clone elsewhere, later, with another umask and with zig in .tools/bin, gives the same bytes" {
    need_packages
    local other="$BATS_TEST_TMPDIR/another place/clone"
    umask 077
    git clone -q "file://$ORIGIN" "$other"
    mkdir -p "$other/.tools/bin"
    ln -s "$(command -v zig)" "$other/.tools/bin/zig"
    [ "$(command -v zig)" -ef /usr/bin/zig ] || PATH=$(path_without zig)
    TZ=Pacific/Auckland LC_ALL=C.UTF-8 make_in "$other" dist
    diff -r "$PACKAGES" "$other/dist"
    same "$(git -C "$other" status --porcelain)" ''
}

@test "without zig, make dist names the setup command" {
    [ ! -x /usr/bin/zig ] || skip "zig can't be taken off PATH"
    PATH=$(path_without zig) run -2 make -s -C "$CLONE" dist
    has "$output" zig 'scripts/setup dist'
}

@test "make install from a clone gives a working plugin, shim and completion, and uninstall removes them" {
    require kubectl
    local prefix=$BATS_TEST_TMPDIR/prefix
    make_in "$CLONE" install PREFIX="$prefix"
    PATH=$prefix/bin:$PATH
    plugin_works_from_path
    shim_answers ". '$prefix/share/kubectl-remguard/remediation-guard.sh'"
    run -0 kubectl __complete remguard expl
    has "$output" explain
    grep -q '^\.TH KUBECTL-REMGUARD' "$prefix/share/man/man1/kubectl-remguard.1"
    make_in "$CLONE" uninstall PREFIX="$prefix"
    same "$(find "$prefix" -type f)" ''
}

@test "the action's first step builds the plugin from a clone" {
    RUNNER_TEMP=$BATS_TEST_TMPDIR GITHUB_ACTION_PATH=$CLONE bash -c "$(yq '[.runs.steps[] | select(.run)][0].run' "$CLONE/action.yml")"
    finds_teardowns "$CLONE/build/kubectl-remguard"
}

@test "the checksums fit the archives" {
    need_packages
    cd "$PACKAGES"
    same "$(sha256sum --check checksums.txt | grep -c OK)" 4
}

@test "make install writes only below DESTDIR" {
    require kubectl
    local prefix=$BATS_TEST_TMPDIR/prefix stage="$BATS_TEST_TMPDIR/staging area"
    make_in "$CLONE" install PREFIX="$prefix" DESTDIR="$stage"
    [ ! -e "$prefix" ]
    PATH=$stage$prefix/bin:$PATH plugin_works_from_path
}
