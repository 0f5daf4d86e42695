name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      duration:
        description: How long each shard searches
        default: 60m

permissions:
  contents: read

concurrency: nightly

env:
  SEED: ${{ github.run_number }}
  DURATION: ${{ inputs.duration || '60m' }}

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      # Restored once, here: shards divide the cases exactly only if they start from the same corpus.
      - uses: actions/cache/restore@v5
        with:
          path: out/nightly/corpus
          key: corpus-${{ github.run_id }}
          restore-keys: corpus-
      - run: hack/nightly.sh build
      - name: Pack the programs, since an artifact keeps no file modes
        run: mkdir -p out/nightly/corpus && tar -cf kit.tar bin out/nightly/corpus
      - uses: actions/upload-artifact@v6
        with:
          name: kit
          path: kit.tar
          retention-days: 2
          overwrite: true

  race:
    runs-on: ubuntu-latest
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - run: make envtest race

  shard:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        operator: [jenkins, rbg, gitops]
        shard: [0/4, 1/4, 2/4, 3/4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          name: kit
      - run: tar -xf kit.tar
      - run: hack/nightly.sh shard ${{ matrix.operator }} ${{ matrix.shard }}
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: shard-${{ strategy.job-index }}
          path: out/nightly/${{ env.SEED }}/shards
          retention-days: 7
          overwrite: true

  report:
    needs: [build, shard]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          name: kit
      - run: tar -xf kit.tar
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: out/nightly/${{ env.SEED }}/shards
          merge-multiple: true
      - run: hack/nightly.sh merge
      - name: Show the summary
        if: ${{ !cancelled() }}
        run: cat "out/nightly/$SEED/report/report.md" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: report
          path: out/nightly/${{ env.SEED }}/report
          overwrite: true
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() }}
        with:
          path: out/nightly/corpus
          key: corpus-${{ github.run_id }}-${{ github.run_attempt }}
