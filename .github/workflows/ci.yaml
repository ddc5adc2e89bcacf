name: ci

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # .ci/run installs the rest, as root on Debian. The init process reaps what the tests start, and buildah needs
    # the privileges.
    container:
      image: mambaorg/micromamba:2-debian12-slim
      options: --user root --init --privileged --cgroupns host
    steps:
      - run: apt-get update -qq && apt-get install -qq --yes ca-certificates git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # actionlint looks for the repository, which belongs to another user.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # The tests on real kubelets need cgroup v1, and these runners have v2.
      - run: .ci/run --without-cluster

  quick:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - name: Choose a Perl that can build OpenSSL, which Git's cannot
        if: runner.os == 'Windows'
        run: echo "OPENSSL_SRC_PERL=C:/Strawberry/perl/bin/perl.exe" >>"$GITHUB_ENV"
      - run: cargo test --locked --lib
