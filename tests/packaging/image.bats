#!/usr/bin/env bats
# The image, built on a local base so that no registry is needed, and run as its own user.

load ../support/helpers
load ../support/repository
load ../support/cluster

setup() {
    require_cluster
    require buildah debootstrap zig
    [ "$(id -u)" -eq 0 ] || skip 'debootstrap needs root'
}

fill_cluster() {
    is_installed buildah && is_installed debootstrap && is_installed zig && [ "$(id -u)" -eq 0 ] || return 0
    export CONTAINERS_STORAGE_CONF=$BATS_FILE_TMPDIR/storage.conf BUILDAH_ISOLATION=chroot CONTAINER
    printf '[storage]\ndriver = "vfs"\ngraphroot = "%s/graph"\nrunroot = "%s/run"\n' "$BATS_FILE_TMPDIR"{,} >"$CONTAINERS_STORAGE_CONF"
    local base=$BATS_FILE_TMPDIR/base mirror scratch
    # shellcheck disable=SC2016 # apt's own field
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Release: bookworm' | head -n 1)
    debootstrap --variant=minbase bookworm "$base" "$mirror" >/dev/null
    scratch=$(buildah from scratch)
    buildah add --quiet "$scratch" "$base" /
    buildah commit --quiet --rm "$scratch" localhost/base
    env -u MAKEFLAGS -u BUILD -u CFLAGS make --silent -C "$ROOT" image IMAGE=localhost/remguard \
        IMAGE_FLAGS='--pull-never --build-arg BASE_IMAGE=localhost/base'
    CONTAINER=$(buildah from --pull-never localhost/remguard)
}

entrypoint() {
    buildah inspect --type image localhost/remguard | jq -r '.OCIv1.config.Entrypoint[0]'
}

@test "lint checks another user's checkout with the image's own git, kubectl and helm" {
    new_repository
    one_cluster
    claim files | chart charts/store
    helm_release shop/store "$(chart_at charts/store)" | put apps/store.yaml
    commit
    helm_release shop/store "$(chart_at charts/store), releaseName: other" | put apps/store.yaml
    same "$(buildah run "$CONTAINER" id -u)" 65534
    run -1 buildah run --volume "$PWD:/fleet:ro" --workingdir /fleet "$CONTAINER" "$(entrypoint)" lint -f . --base HEAD
    has "$output" 'that deletes PersistentVolumeClaim/files'
}

@test "the monitor stores its memory, and ends cleanly" {
    mkdir -m 755 "$BATS_TEST_TMPDIR/kube"
    kubectl config view --raw --flatten >"$BATS_TEST_TMPDIR/kube/config"
    kubectl create namespace remguard
    run -0 buildah run --volume "$BATS_TEST_TMPDIR/kube:/kube:ro" --env KUBECONFIG=/kube/config "$CONTAINER" \
        timeout --foreground --preserve-status 8 "$(entrypoint)" monitor --listen=127.0.0.1:0
    kubectl get configmap -n remguard remguard-memory-spans
}
