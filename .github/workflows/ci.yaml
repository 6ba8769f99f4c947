name: ci
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
    - uses: actions/checkout@v5
    - uses: actions/setup-go@v6
      with: {go-version-file: go.mod}
    - uses: mamba-org/setup-micromamba@v2
    - run: .ci/run
  kind:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        kubernetes: [v1.32.8, v1.34.0]
    steps:
    - uses: actions/checkout@v5
    - uses: actions/setup-go@v6
      with: {go-version-file: go.mod}
    - uses: mamba-org/setup-micromamba@v2
    # Three clusters need more inotify instances than the default.
    - run: sudo sysctl fs.inotify.max_user_instances=1024
    - run: make e2e-kind KIND_NODE=kindest/node:${{ matrix.kubernetes }}
