#!/usr/bin/env bash
# Runs the check, fetches what it says a shallow clone lacks, and hands the results to GitHub.
set -euo pipefail
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# The base, the default branch, the history and the tags can each take one fetch.
most_fetches=4
results=$(mktemp -d "${RUNNER_TEMP//\\//}/schemaward-results.XXXXXX")
export GIT_TERMINAL_PROMPT=0

is_shallow() {
  [[ $(git rev-parse --is-shallow-repository) == true ]]
}

# Prints the name under which the clone has the input `against`, after fetching it if need be.
fetch_against() {
  local branch=${INPUT_AGAINST#origin/} fetch=(git fetch --quiet --no-tags --no-recurse-submodules) name
  for name in "$INPUT_AGAINST" "origin/$branch"; do
    if git rev-parse --quiet --verify --end-of-options "$name^{commit}" >/dev/null; then
      printf '%s' "$name"
      return
    fi
  done
  # A depth would cut a whole clone short.
  if is_shallow; then fetch+=(--depth=1); fi
  name=$INPUT_AGAINST
  if git check-ref-format "refs/heads/$branch"; then
    branch=${branch#refs/heads/}
    if "${fetch[@]}" origin "+refs/heads/$branch:refs/remotes/origin/$branch"; then
      name=origin/$branch
    elif ! "${fetch[@]}" origin "refs/tags/${name#refs/tags/}:refs/tags/${name#refs/tags/}"; then
      # If it is no commit either, the check says so.
      "${fetch[@]}" -- origin "$name" || true
    fi
  fi 2>/dev/null
  printf '%s' "$name"
}

# The arguments of the `git fetch` that the check asks for, on a line of its own.
# Its errors may quote the pull request's files, so only harmless flags and refs of `origin` are taken.
requested_fetch() {
  local flag='--(unshallow|tags|refetch|no-filter)' ref='[^- ][^ ]*'
  tr -d "'" <"$results/stderr" | sed -nE "s/^ +git fetch (($flag ?)*(origin( $ref)?)?)\$/\\1/p"
}

# A plain `git fetch` would also bring a commit's whole history, or every branch.
narrowed() {
  if [[ $1 == --unshallow ]]; then
    echo "$1 origin +$(git rev-parse HEAD):refs/schemaward/head"
  elif [[ $1 =~ ^origin\ [0-9a-f]+$ ]] && is_shallow; then
    echo "--depth=1 --no-tags $1"
  else
    echo "$1"
  fi
}

run_check() {
  status=0
  "$BINARY" check "${arguments[@]}" >"$results/stdout" 2>"$results/stderr" || status=$?
}

count_annotations() {
  grep -c "^::$1 file=" "$results/annotations" || true
}

set_output result error
arguments=(--output=human "--output=github=$results/annotations" "--output=markdown=$results/summary.md")
arguments+=("--output=json=$results/report.json")
if [[ -n $INPUT_MODE ]]; then arguments+=("--mode=$INPUT_MODE"); fi
if [[ -n $INPUT_JSON_POLICY ]]; then arguments+=("--json-policy=$INPUT_JSON_POLICY"); fi
if [[ -n $INPUT_AGAINST ]]; then arguments+=("--against=$(fetch_against)"); fi
if [[ -n $INPUT_HISTORY ]]; then arguments+=("--history=$INPUT_HISTORY"); fi
if [[ -n $INPUT_SNAPSHOT ]]; then arguments+=("--snapshot=$INPUT_SNAPSHOT"); fi
if [[ -n $INPUT_REGISTRY ]]; then arguments+=("--registry=$INPUT_REGISTRY"); fi
if [[ -n $INPUT_SARIF_FILE ]]; then
  mkdir -p -- "$(dirname -- "$INPUT_SARIF_FILE")"
  arguments+=("--output=sarif=$INPUT_SARIF_FILE")
fi
case $INPUT_DENY_WARNINGS in
  true | True | TRUE) arguments+=(--deny-warnings) ;;
  false | False | FALSE | '') ;;
  *) give_up "the input 'deny-warnings' must be true or false, not '$INPUT_DENY_WARNINGS'" ;;
esac
arguments+=(--)
while read -r path; do
  if [[ -n $path ]]; then arguments+=("$path"); fi
done <<<"${INPUT_PATHS//$'\r'/}"

run_check
for ((fetches = 0; status == 2 && fetches < most_fetches; fetches++)); do
  request=$(requested_fetch)
  [[ -n $request ]] || break
  read -ra words <<<"$(narrowed "$request")"
  echo "git fetch ${words[*]}"
  if ! git fetch --quiet --no-recurse-submodules "${words[@]}"; then
    echo "the fetch failed; if the checkout keeps no credentials, give it 'fetch-depth: 0'" >>"$results/stderr"
    break
  fi
  run_check
done

if ((status > 1)); then
  printf '## Schema check could not be made\n\nThe log of this step says why.\n' >>"$GITHUB_STEP_SUMMARY"
  give_up "could not check (exit code $status)"$'\n'"$(cat "$results/stderr")"
fi

cat "$results/stderr" >&2
cat "$results/stdout"
grep '^::' "$results/annotations" || true
cat "$results/summary.md" >>"$GITHUB_STEP_SUMMARY"
set_output errors "$(count_annotations error)"
set_output warnings "$(count_annotations warning)"
set_output notes "$(count_annotations notice)"
set_output report "$results/report.json"
if ((status == 0)); then set_output result passed; else set_output result failed; fi
exit "$status"
