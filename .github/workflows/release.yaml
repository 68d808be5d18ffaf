name: release
on:
  push:
    tags: ['v*']
permissions:
  contents: read

jobs:
  # The archives are made from Debian 12's source packages.
  archives:
    runs-on: ubuntu-24.04
    container: {image: 'debian:12', options: --privileged}
    steps:
      - run: apt-get update -qq && apt-get install -qq --yes --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with: {micromamba-binary-path: /usr/local/bin/micromamba, init-shell: none}
      - name: The tag names the version
        run: grep -qxF "VERSION = ${GITHUB_REF_NAME#v}" Makefile
      - run: git config --global safe.directory "$PWD" && .ci/run release
      - run: make dist DOWNLOAD_URL="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with: {name: dist, path: dist}

  image:
    needs: archives
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, processor: amd64}
          - {runner: ubuntu-24.04-arm, processor: arm64}
    runs-on: ${{ matrix.runner }}
    permissions: {contents: read, packages: write}
    env:
      PROCESSOR: ${{ matrix.processor }}
      TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with: {micromamba-binary-path: /usr/local/bin/micromamba, init-shell: none}
      - uses: actions/download-artifact@v4
        with: {name: dist, path: dist}
      - run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}-$PROCESSOR
          scripts/image dist/*_linux_"$PROCESSOR".tar.gz build/image "$image"
          buildah login --username "$GITHUB_ACTOR" --password-stdin ghcr.io <<<"$TOKEN"
          buildah push "$image"

  publish:
    needs: image
    runs-on: ubuntu-24.04
    permissions: {contents: write, packages: write}
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/download-artifact@v4
        with: {name: dist, path: dist}
      - run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}
          buildah login --username "$GITHUB_ACTOR" --password-stdin ghcr.io <<<"$GH_TOKEN"
          buildah manifest create "$image" "docker://$image-amd64" "docker://$image-arm64"
          buildah manifest push --all "$image" "docker://$image"
          gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag \
            --notes "CHANGELOG.md says what to do when you upgrade. The image is $image."
