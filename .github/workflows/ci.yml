name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # The server versions that the docs name are this release's.
    container:
      image: node:${{ matrix.node }}-bookworm
      options: --init
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24, 26]
    steps:
      - uses: actions/checkout@v4
        with:
          # Tests build the released commits, to run them beside this one.
          fetch-depth: 0
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  versions:
    # Not in a container, so that the servers can come from Docker.
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        version: [redis-6.2, redis-8, valkey-9, postgres-18, mysql-8.4, mysql-9, node-26]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.version == 'node-26' && 26 || 20 }}
      - run: npm run test:versions -- ${{ matrix.version }}
