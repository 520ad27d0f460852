#!/usr/bin/env bash
# The step of action.yml.
set -euo pipefail

if [[ -n $INPUT_WHEEL ]] || ! command -v warplint >/dev/null; then
  [[ -n $INPUT_WHEEL ]] || "$GITHUB_ACTION_PATH/scripts/install-packages.sh"
  python3 -m venv "$RUNNER_TEMP/warplint"
  "$RUNNER_TEMP/warplint/bin/pip" install -q -- "${INPUT_WHEEL:-$GITHUB_ACTION_PATH}"
  PATH=$RUNNER_TEMP/warplint/bin:$PATH
fi

# The second and third runs come from the cache.
lint() {
  status=0
  warplint "--format=$1" "--since=$INPUT_SINCE" "--baseline=$INPUT_BASELINE" "$(realpath -- "$INPUT_PATH")" || status=$?
}
lint markdown >>"$GITHUB_STEP_SUMMARY" 2>/dev/null
lint sarif >"$RUNNER_TEMP/warplint.sarif" 2>/dev/null
lint github
echo "sarif=$RUNNER_TEMP/warplint.sarif" >>"$GITHUB_OUTPUT"

if [[ -n $INPUT_SINCE && $INPUT_COMPARE == true ]]; then
  compare() { warplint compare "--format=$1" "--since=$INPUT_SINCE" "$(realpath -- "$INPUT_PATH")"; }
  compare markdown >>"$GITHUB_STEP_SUMMARY" 2>/dev/null || true
  compare github || [[ $INPUT_FAIL_ON_CHANGE != true ]] || exit 1
fi
[[ $status == 1 && $INPUT_FAIL != true ]] || exit "$status"
