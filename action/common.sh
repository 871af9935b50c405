# shellcheck shell=bash
# Shared by the Action's steps, which must also run in macOS's bash 3.2 and in Git Bash on Windows.

set_output() {
  printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

# Ends the step with an annotation and the exit code for "could not check".
give_up() {
  local message=${1//%/%25}
  message=${message//$'\r'/%0D}
  printf '::error title=schemaward::%s\n' "${message//$'\n'/%0A}"
  exit 2
}

# The SHA-256 of standard input.
sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# A string from the [package] table of the Action's own Cargo.toml.
package_field() {
  sed -n "s/^$1 = \"\\(.*\\)\".*/\\1/p" "$GITHUB_ACTION_PATH/Cargo.toml" | head -n 1
}
