name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {runner: macos-15, target: x86_64-apple-darwin}
          - {runner: macos-15, target: aarch64-apple-darwin}
          - {runner: windows-2025, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the manifest's version
        run: |
          tr -d '\r' <plugin.yaml | grep -xF "  version: $GITHUB_REF_NAME"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET" --no-self-update
      - name: Install the C compiler for a static build
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - name: Choose a Perl that can build OpenSSL, which Git's cannot
        if: runner.os == 'Windows'
        run: echo "OPENSSL_SRC_PERL=C:/Strawberry/perl/bin/perl.exe" >>"$GITHUB_ENV"
      - run: scripts/package --target "$TARGET"
      - name: Run the image of this very build
        if: matrix.target == 'x86_64-unknown-linux-musl'
        run: |
          sudo apt-get install --yes buildah
          sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" scripts/test-image --target "$TARGET"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
      id-token: write
      attestations: write
      artifact-metadata: write
    env:
      PROJECT_URL: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: Name what is published, in the lower case that registries need
        run: |
          {
            echo "VERSION=${GITHUB_REF_NAME#v}"
            echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}"
            echo "CHARTS=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
          } >>"$GITHUB_ENV"
          grep -qxF "repository = \"$PROJECT_URL\"" Cargo.toml ||
            echo "::warning::cargo binstall cannot find this release until Cargo.toml has repository = \"$PROJECT_URL\""
      - name: Write the krew manifest, the chart and the checksums
        run: |
          RELEASE_URL=$PROJECT_URL/releases/download/$GITHUB_REF_NAME scripts/package --manifest-only
          sed -i "s|registry.invalid/kubectl-nrt-gc|$IMAGE|" deploy/chart/values.yaml
          helm package deploy/chart --destination dist
          cd dist
          sha256sum ./*.tar.gz "nrt-gc-$VERSION.tgz" nrt-gc.yaml | sed 's| \./| |' >checksums.txt
      - name: Push the image and the chart
        id: push
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker buildx create --use
          docker buildx build --file deploy/release.Dockerfile --platform linux/amd64,linux/arm64 --push \
            --tag "$IMAGE:$VERSION" --label "org.opencontainers.image.source=$PROJECT_URL" --metadata-file image.json dist
          helm push "dist/nrt-gc-$VERSION.tgz" "oci://$CHARTS" 2>&1 | tee chart.log
          {
            echo "image=$(jq -r '."containerimage.digest"' image.json)"
            echo "chart=$(sed -n 's/^Digest: //p' chart.log)"
          } >>"$GITHUB_OUTPUT"
      - name: Attest where the files were built
        uses: actions/attest@v4
        with:
          subject-checksums: dist/checksums.txt
      - name: Attest where the image was built
        uses: actions/attest@v4
        with:
          subject-name: ${{ env.IMAGE }}
          subject-digest: ${{ steps.push.outputs.image }}
          push-to-registry: true
      - name: Attest where the chart was built
        uses: actions/attest@v4
        with:
          subject-name: ${{ env.CHARTS }}/nrt-gc
          subject-digest: ${{ steps.push.outputs.chart }}
          push-to-registry: true
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*.{tar.gz,tgz,yaml,txt}
        env:
          GH_TOKEN: ${{ github.token }}
