# Compares each pull request with its target. It needs no write access, so it works for forks too.
# Copy it to .github/workflows/, and replace OWNER with the account that holds your copy of whyslow.
name: Benchmarks

on:
  pull_request:
  push:
    branches: [main] # The default branch.

permissions:
  contents: read

concurrency:
  group: benchmarks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # A pull request can use only its own cache and that of the default branch, so whyslow is built there once.
  cache-whyslow:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    steps:
      - uses: OWNER/whyslow@main
        with:
          subcommand: install

  compare:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/whyslow@main
        with:
          build: make bench
          command: ./bench
          # fail-on-regression: true
