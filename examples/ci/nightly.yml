# Each night, diagnoses the last day's commits with the benchmarks of whyslow.toml, and keeps the results on the branch
# whyslow-history. A step in the trends comes with the bisect command that finds its commit.
# Copy it to .github/workflows/, and replace OWNER with the account that holds your copy of whyslow.
name: Nightly benchmarks

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: write

concurrency: whyslow-history

jobs:
  nightly:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - id: yesterday
        run: |
          commit=$(git rev-list -1 --first-parent --before='1 day ago' HEAD)
          echo "commit=${commit:-HEAD}" >> "$GITHUB_OUTPUT"
      - id: whyslow
        uses: OWNER/whyslow@main
        with:
          base: ${{ steps.yesterday.outputs.commit }}
      - name: Add the results to the history
        env:
          FOLDER: ${{ steps.whyslow.outputs.folder }}
        run: |
          store=$RUNNER_TEMP/history
          if ! git worktree add "$store" whyslow-history; then
            git worktree add --detach --no-checkout "$store"
            git -C "$store" switch --orphan whyslow-history
          fi
          whyslow history add "$FOLDER" --store "$store"
          whyslow history show --store "$store" -o "$RUNNER_TEMP/history.html"
          git -C "$store" add --all
          git -C "$store" -c user.name=whyslow -c user.email=whyslow@example.invalid commit --allow-empty -m "Add a night"
          git -C "$store" push origin whyslow-history
      - uses: actions/upload-artifact@v6
        with:
          name: whyslow-history
          path: ${{ runner.temp }}/history.html
