# Compares each pull request with its target. It needs no write access, so it works for forks too.
# Copy it to .github/workflows/, and replace OWNER with the account that holds your copy of whyslow.
name: Benchmarks

on: pull_request

permissions:
  contents: read

concurrency:
  group: benchmarks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  compare:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/whyslow@main
        with:
          build: make bench
          command: ./bench
          # fail-on-regression: true
