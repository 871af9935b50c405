#!/usr/bin/env bash
# Runs the check, fetches what it says the clone lacks, and hands the results to GitHub.
set -euo pipefail
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# The base, the default branch, the history, the tags and a partial clone's contents can each take one fetch.
most_fetches=5
results=$(mktemp -d "${RUNNER_TEMP//\\//}/schemaward-results.XXXXXX")
report=$results/report.json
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

# In a `container:` job the workspace belongs to another user, and git refuses it. This holds for this step only.
# Older versions of git take `safe.directory` from no other variable.
trust_workspace() {
  local config=$results/gitconfig
  if [[ -n ${GIT_CONFIG_GLOBAL:-} ]]; then
    git config --file "$config" --add include.path "$GIT_CONFIG_GLOBAL"
  else
    git config --file "$config" --add include.path "${XDG_CONFIG_HOME:-$HOME/.config}/git/config"
    git config --file "$config" --add include.path "$HOME/.gitconfig"
  fi
  git config --file "$config" --add safe.directory '*'
  export GIT_CONFIG_GLOBAL=$config
}

# The lines inside the top-level object $1 of the JSON output. A container may have no jq, and none is needed:
# schemaward prints one value a line, indented by its depth, so no text from a schema can pass for a field.
json_object() {
  sed -n "/^  \"$1\": {\$/,/^  }/p" "$report"
}

count() {
  json_object counts | sed -n "s/^    \"$1\": \\([0-9]*\\),*\$/\\1/p"
}

# The words after `git fetch` in the error or the report, one a line.
# Of JSON's escapes, a ref can need only that of the quote.
requested_fetch() {
  sed -n '/^ \{2,4\}"fetch": \[$/,/^ *\]/p' "$report" | sed -n 's/\\"/"/g; s/^ *"\(.*\)",*$/\1/p' | tail -n +3
}

run_check() {
  status=0
  : >"$report"
  "$BINARY" check "${arguments[@]}" >"$results/stdout" 2>"$results/stderr" || status=$?
}

set_output result error
if command -v git >/dev/null && ! git rev-parse --git-dir >/dev/null 2>&1; then trust_workspace; fi
arguments=(--output=human "--output=github=$results/annotations" "--output=markdown=$results/summary.md")
arguments+=("--output=json=$report")
if [[ -n $INPUT_MODE ]]; then arguments+=("--mode=$INPUT_MODE"); fi
if [[ -n $INPUT_JSON_POLICY ]]; then arguments+=("--json-policy=$INPUT_JSON_POLICY"); fi
if [[ -n ${INPUT_PROFILE:-} ]]; then arguments+=("--profile=$INPUT_PROFILE"); fi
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
for ((fetches = 0; fetches < most_fetches; fetches++)); do
  words=()
  while IFS= read -r word; do words+=("$word"); done < <(requested_fetch)
  ((${#words[@]} > 0)) || break
  # With no ref named, git would fetch every branch, and not a pull request's merge.
  case ${words[*]} in
    --unshallow) words+=(origin "+$(git rev-parse HEAD):refs/schemaward/head") ;;
    '--refetch --no-filter origin') words+=("$(git rev-parse HEAD)") ;;
  esac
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
for level in errors warnings notes; do set_output "$level" "$(count "$level")"; done
set_output report "$report"
if ((status == 0)); then set_output result passed; else set_output result failed; fi
exit "$status"
