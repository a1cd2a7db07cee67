name: whyslow
description: Measure whether a benchmark changed between two revisions, and name the code responsible.
branding:
  icon: activity
  color: orange

inputs:
  subcommand:
    description: diagnose, compare, bisect or merge; or "install", which only puts whyslow on PATH.
    default: diagnose
  base:
    description: The revision to compare with. In a pull request it defaults to the merge base with its target.
  head:
    description: The revision to measure. It defaults to what is checked out.
  build:
    description: The shell command that builds the benchmark. It defaults to that of whyslow.toml.
  command:
    description: The benchmark's command. Quotes group words, and nothing is expanded. It defaults to whyslow.toml's.
  suite:
    description: A suite of whyslow.toml.
  benchmark:
    description: A regular expression for the cases to run.
  profilers:
    description: Some of cpu,wall,lock,alloc. It defaults to all four.
  shard:
    description: I/N, this job's part of the cases.
  input:
    description: A file for the benchmark's standard input.
  metric:
    description: What is scored; time, wall, cpu or instructions. It defaults to time.
  total-budget:
    description: The time for measuring all cases, such as 10m.
  build-timeout:
    description: The limit for each build, such as 20m.
  confirm-budget:
    description: The time for the experiments that confirm a cause, builds included. 0 makes none.
  arguments:
    description: Further arguments, one on each line.
  fail-on-regression:
    description: Whether a clear regression fails the job.
    default: "false"
  gate:
    description: What counts for fail-on-regression, of time,memory,allocations,inconclusive. It defaults to time.
  upload-logs:
    description: Whether the artifact includes what the build and the benchmark printed.
    default: "false"
  artifact-name:
    description: It must be unique within a workflow run.
    default: whyslow
  working-directory:
    description: A folder of the checkout to run in.
    default: .
  program:
    description: The path of a whyslow that is installed already. Without it, whyslow is built and cached.

outputs:
  folder:
    description: The run folder, with result.json and summary.md.
    value: ${{ steps.run.outputs.folder }}
  status:
    description: whyslow's exit status.
    value: ${{ steps.run.outputs.status }}

# Inputs reach the scripts only through the environment, so that none can become script text.
runs:
  using: composite
  steps:
    - id: locate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/locate"'
      env:
        INPUT_PROGRAM: ${{ inputs.program }}

    - id: restore
      if: inputs.program == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.locate.outputs.prefix }}
        key: ${{ steps.locate.outputs.key }}

    - if: inputs.program == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/install"'
      env:
        WHYSLOW_PREFIX: ${{ steps.locate.outputs.prefix }}

    # Now, because actions/cache would save only after a job that succeeds.
    - if: inputs.program == '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.locate.outputs.prefix }}
        key: ${{ steps.locate.outputs.key }}

    - id: trust
      if: inputs.subcommand != 'install'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/trust"'

    - id: run
      if: inputs.subcommand != 'install'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/run"'
      env:
        GIT_CONFIG_GLOBAL: ${{ steps.trust.outputs.config }}
        INPUT_SUBCOMMAND: ${{ inputs.subcommand }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_BENCHMARK: ${{ inputs.benchmark }}
        INPUT_PROFILERS: ${{ inputs.profilers }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_INPUT: ${{ inputs.input }}
        INPUT_METRIC: ${{ inputs.metric }}
        INPUT_TOTAL_BUDGET: ${{ inputs.total-budget }}
        INPUT_BUILD_TIMEOUT: ${{ inputs.build-timeout }}
        INPUT_CONFIRM_BUDGET: ${{ inputs.confirm-budget }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_FAIL_ON_REGRESSION: ${{ inputs.fail-on-regression }}
        INPUT_GATE: ${{ inputs.gate }}

    - id: publish
      if: always() && steps.run.outputs.folder != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/publish"'
      env:
        GIT_CONFIG_GLOBAL: ${{ steps.trust.outputs.config }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        INPUT_HEAD: ${{ inputs.head }}
        WHYSLOW_FOLDER: ${{ steps.run.outputs.folder }}
        INPUT_UPLOAD_LOGS: ${{ inputs.upload-logs }}

    - if: always() && steps.publish.outputs.artifact != ''
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.publish.outputs.artifact }}
        if-no-files-found: ignore
