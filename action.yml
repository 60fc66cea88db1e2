name: ecreview
description: Review the easyconfigs that a pull request changes, without running them.
branding:
  icon: check-circle
  color: blue

inputs:
  post:
    description: "`true` submits the findings as a review. That needs `pull-requests: write`."
    default: "false"
  apply-labels:
    description: "`true` gives the pull request upstream's labels. That needs `pull-requests: write`."
    default: "false"
  fail-on:
    description: "The mildest finding that fails the job: `error`, `warning`, `hint` or `never`."
    default: ""
  fail-on-findings:
    description: "`false` lets the job pass although errors or warnings were found."
    default: "true"
  pull-request:
    description: The number of the pull request. With none, all of the checkout is checked.
    default: ${{ github.event.pull_request.number }}
  arguments:
    description: More arguments for `ecreview check`, separated by spaces, such as `--profile site`.
    default: ""
  packages:
    description: More for pip to install, separated by spaces, such as plug-ins or another version of EasyBuild.
    default: ""
  home-url:
    description: Where a review sends its readers for the rules' pages and to install ecreview, as `URL@REVISION`.
    default: ${{ github.server_url }}/${{ github.action_repository }}@${{ github.action_ref }}
  token:
    description: Reads the pull request, and posts the review.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    # Inputs reach the scripts only through the environment, so none is ever read as shell code.
    - name: Install ecreview
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PACKAGES: ${{ inputs.packages }}
      run: |
        read -r -a packages <<< "${PACKAGES//$'\n'/ }"
        python3 -I -m venv ecreview
        ecreview/bin/python -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH" "${packages[@]}"
    - name: Run ecreview
      shell: bash
      env:
        APPLY_LABELS: ${{ inputs.apply-labels }}
        ARGUMENTS: ${{ inputs.arguments }}
        ECREVIEW_HOME_URL: ${{ inputs.home-url }}
        FAIL_ON: ${{ inputs.fail-on }}
        FAIL_ON_FINDINGS: ${{ inputs.fail-on-findings }}
        GITHUB_TOKEN: ${{ inputs.token }}
        POST: ${{ inputs.post }}
        PULL_REQUEST: ${{ inputs.pull-request }}
      run: |
        read -r -a arguments <<< "--format github ${ARGUMENTS//$'\n'/ }"
        if [ -n "$PULL_REQUEST" ]; then arguments+=(--pr "$PULL_REQUEST"); fi
        if [ "$POST" = true ]; then arguments+=(--post); fi
        if [ "$APPLY_LABELS" = true ]; then arguments+=(--apply-labels); fi
        if [ "$FAIL_ON_FINDINGS" = false ]; then FAIL_ON=never; fi
        if [ -n "$FAIL_ON" ]; then arguments+=(--fail-on "$FAIL_ON"); fi
        "$RUNNER_TEMP/ecreview/bin/ecreview" check "${arguments[@]}"
