# A GitHub Actions workflow for `effort bench`. --max-cost holds for each shard, so it can spend about $200.
# It expects bench/tasks.toml, made with --dir bench and committed, and a script of yours that installs effort and the client.
on: workflow_dispatch
jobs:
  run:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: {shard: [1, 2, 3, 4, 5, 6, 7, 8]}
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, persist-credentials: false}
      - run: ci/install-agents
      - run: >
          effort bench run --dir bench --shard ${{ matrix.shard }}/8 --max-cost 25 --yes
          --check "npm test" --setup "npm ci" claude -- --permission-mode acceptEdits
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results-${{ matrix.shard }}
          path: bench/results*.jsonl
  report:
    needs: run
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: ci/install-agents
      - uses: actions/download-artifact@v4
        with: {path: results}
      - run: effort bench report --dir results
