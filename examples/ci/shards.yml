# Spreads the suite of whyslow.toml over three jobs, and joins their results into one report.
# Copy it to .github/workflows/, and replace OWNER with the account that holds your copy of whyslow.
name: Benchmarks in shards

on:
  pull_request:
  push:
    branches: [main] # The default branch.

permissions:
  contents: read

jobs:
  # A pull request can use only its own cache and that of the default branch, so whyslow is built there once.
  cache-whyslow:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    steps:
      - uses: OWNER/whyslow@main
        with:
          subcommand: install

  shard:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/whyslow@main
        with:
          shard: ${{ matrix.shard }}/3
          artifact-name: shard-${{ matrix.shard }}

  merge:
    needs: shard
    if: ${{ !cancelled() && github.event_name == 'pull_request' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
      - id: found
        run: |
          {
            echo 'folders<<END'
            find shards -maxdepth 2 -name result.json -printf '%h\n'
            echo END
          } >> "$GITHUB_OUTPUT"
      - uses: OWNER/whyslow@main
        with:
          subcommand: merge
          arguments: ${{ steps.found.outputs.folders }}
