name: settle
description: Test a Kubernetes operator by simulation, and fail only on what the change broke
branding: {icon: anchor, color: blue}

inputs:
  working-directory:
    description: The folder with settle.yaml, or the root of a kubebuilder project
    default: .
  since:
    description: The commit whose findings are known. If it is empty, every finding fails the job.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  args:
    description: More arguments for settle fuzz, separated by spaces, such as --cases 300
    default: ""
  version:
    description: The release of settle, such as v0.2.0. The default is the latest.
    default: ""
  go-version:
    description: The release of Go that builds the operator
    default: "1.27"

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: ${{ inputs.go-version }}
        cache: false
    # A cache of its own, since the operator is built with other flags than in any other job, and a failing run must save it too.
    - id: builds
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/settle-go
        key: settle-${{ runner.os }}-${{ runner.arch }}-${{ inputs.go-version }}-${{ inputs.version }}-${{ hashFiles('**/go.sum') }}
        restore-keys: settle-${{ runner.os }}-${{ runner.arch }}-${{ inputs.go-version }}-
    - name: Install settle
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        VERSION: ${{ inputs.version }}
      run: '"$GITHUB_ACTION_PATH/hack/action/install.sh"'
    - name: Search
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since }}
        ARGS: ${{ inputs.args }}
        GOCACHE: ${{ runner.temp }}/settle-go/build
        GOMODCACHE: ${{ runner.temp }}/settle-go/modules
      run: '"$GITHUB_ACTION_PATH/hack/action/search.sh"'
    - if: ${{ !cancelled() && steps.builds.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/settle-go
        key: ${{ steps.builds.outputs.cache-primary-key }}
    - if: failure()
      uses: actions/upload-artifact@v6
      with:
        name: settle-${{ github.job }}-${{ strategy.job-index }}
        path: ${{ runner.temp }}/settle-report
        if-no-files-found: ignore
