#!/usr/bin/env bash
# Builds the Action's own source as $BINARY, unless the cache has put a working one there.
set -euo pipefail
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

has_rust() {
  local installed
  installed=$(rustc --version 2>/dev/null | cut -d ' ' -f 2) || return 1
  [[ $(printf '%s\n' "$1" "$installed" | sort -t . -k 1,1n -k 2,2n | head -n 1) == "$1" ]]
}

if "$BINARY" --version 2>/dev/null; then exit; fi

# Out of the workspace, whose toolchain file and cargo settings are not meant for us.
cd "$GITHUB_ACTION_PATH"
needed=$(package_field rust-version)
if ! has_rust "$needed"; then
  command -v rustup >/dev/null ||
    give_up "building schemaward needs Rust $needed or later; install it in an earlier step, or set the input 'binary'"
  rustup toolchain install "$needed" --profile minimal --no-self-update
  export RUSTUP_TOOLCHAIN=$needed
fi
# The project's own tests choose the profile whose dependencies they have built already.
cargo install --locked --force --no-track --profile "${ACTION_BUILD_PROFILE:-release}" --path . --root "${BINARY%/bin/*}"
set_output built true
