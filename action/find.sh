#!/usr/bin/env bash
# Outputs `binary`: the user's own, the release of the Action's ref, or else where a build belongs.
# Only in the last case it also outputs `cache-key`.
set -euo pipefail
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# Only `v1.2.3`, `v1.2` and `v1` stand for a release. Any other ref may hold newer code than its version says.
release_tag() {
  local tag
  tag=v$(package_field version)
  case $tag in "$ACTION_REF" | "$ACTION_REF".*) echo "$tag" ;; esac
}

release_target() {
  case $RUNNER_OS-$RUNNER_ARCH in
    Linux-X64) echo x86_64-unknown-linux-musl ;;
    Linux-ARM64) echo aarch64-unknown-linux-musl ;;
    macOS-X64) echo x86_64-apple-darwin ;;
    macOS-ARM64) echo aarch64-apple-darwin ;;
    Windows-X64) echo x86_64-pc-windows-msvc ;;
  esac
}

# Saves the file named $2 of the release tagged $1.
download() {
  curl --fail --silent --show-error --location --retry 3 --connect-timeout 20 --max-time 300 \
    --output "$folder/$2" "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$1/$2"
}

# Fails where there is no release to be had, and gives up on one that is damaged.
install_release() {
  local tag target archive expected
  tag=$(release_tag)
  target=$(release_target)
  archive=schemaward-$target.tar.gz
  [[ -n $tag && -n $target ]] && download "$tag" SHA256SUMS && download "$tag" "$archive" || return 1
  expected=$(awk -v name="$archive" '$2 == name { print $1 }' "$folder/SHA256SUMS")
  [[ $(sha256 <"$folder/$archive") == "$expected" ]] || give_up "$archive of release $tag does not match its checksum"
  (cd "$folder/bin" && tar -xzf "../$archive") || give_up "$archive of release $tag cannot be unpacked"
}

# `tail` prints each file under its name.
source_digest() {
  cd "$GITHUB_ACTION_PATH"
  find .cargo Cargo.toml Cargo.lock src -type f -print0 | LC_ALL=C sort -z | xargs -0 tail -n +1 | sha256
}

if [[ -n $INPUT_BINARY ]]; then
  binary=$(command -v -- "$INPUT_BINARY") || give_up "the input 'binary' names no program: $INPUT_BINARY"
  set_output binary "$(cd "$(dirname -- "$binary")" && pwd)/${binary##*/}"
  exit
fi

# A folder for each source, since one job may use two versions of the Action.
digest=$(source_digest)
folder=${RUNNER_TEMP//\\//}/schemaward-$digest
mkdir -p "$folder/bin"
if [[ $RUNNER_OS == Windows ]]; then suffix=.exe; else suffix=; fi
set_output binary "$folder/bin/schemaward$suffix"
install_release || set_output cache-key "schemaward-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-self-hosted}-$digest"
