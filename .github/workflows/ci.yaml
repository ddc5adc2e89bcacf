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
    # .ci/run installs the rest, as root on Debian. The init process reaps what the tests start.
    container:
      image: mambaorg/micromamba:2-debian12-slim
      options: --user root --init
    steps:
      - run: apt-get update -qq && apt-get install -qq --yes ca-certificates git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # actionlint looks for the repository, which belongs to another user.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
