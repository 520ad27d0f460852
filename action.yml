name: warplint
description: Annotates the CUDA code that wastes the GPU, and writes a job summary and a SARIF file.
inputs:
  path:
    description: The file or folder to lint.
    default: .
  wheel:
    description: The path or URL of a warplint wheel. With none, and no warplint on the path, it is built, which needs Debian.
    default: ""
  since:
    description: Report only what was introduced since this git reference.
    default: ""
  baseline:
    description: Leave out the findings that this file lists.
    default: ""
  fail-on-warnings:
    description: Whether a warning fails the step.
    default: "true"
  compare:
    description: With `since`, whether to say which entries got faster or slower, and which changed their results.
    default: "true"
  fail-on-changed-results:
    description: Whether an entry whose results differ, or are not known to be the same, fails the step.
    default: "false"
outputs:
  sarif:
    description: The path of the SARIF file.
    value: ${{ steps.lint.outputs.sarif }}
runs:
  using: composite
  steps:
    - id: lint
      shell: bash
      # The inputs reach the script as variables, never as its text.
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_WHEEL: ${{ inputs.wheel }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAIL: ${{ inputs.fail-on-warnings }}
        INPUT_COMPARE: ${{ inputs.compare }}
        INPUT_FAIL_ON_CHANGE: ${{ inputs.fail-on-changed-results }}
      run: '"$GITHUB_ACTION_PATH/scripts/github-action.sh"'
