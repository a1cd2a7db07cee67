# Started by hand from the Actions tab. It takes the build and the benchmarks from whyslow.toml.
# Copy it to .github/workflows/, and replace OWNER with the account that holds your copy of whyslow.
name: Diagnose a benchmark

on:
  workflow_dispatch:
    inputs:
      benchmark:
        description: The cases to run, as a regular expression
      base:
        description: The fast revision
        required: true
      head:
        description: The slow revision (default is the chosen branch)
      profilers:
        description: The profiles to take
        default: cpu,wall,lock,alloc
      subcommand:
        description: Explain the whole difference, or first find its commit
        type: choice
        options: [diagnose, bisect]
        default: diagnose

permissions:
  contents: read

jobs:
  diagnose:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/whyslow@main
        with:
          subcommand: ${{ inputs.subcommand }}
          benchmark: ${{ inputs.benchmark }}
          base: ${{ inputs.base }}
          head: ${{ inputs.head }}
          profilers: ${{ inputs.profilers }}
