# A tag `vX.Y.Z` becomes a GitHub release with binaries, wheels and their checksums.
# action/find.sh relies on the names of the archives and of SHA256SUMS.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - name: The tag is the crate's version
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: cargo test --locked

  build:
    needs: verify
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, libc: "2_28" }
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl, libc: musllinux_1_2 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, libc: "2_28" }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, libc: musllinux_1_2 }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.libc || 'auto' }}
          args: --release --out wheels
      - name: Try the binary and pack it
        run: |
          binary=schemaward
          if [[ $RUNNER_OS == Windows ]]; then binary=schemaward.exe; fi
          mkdir archive dist
          cp "target/$TARGET/release/$binary" LICENSE archive
          "archive/$binary" check schemas-examples --against HEAD
          tar -czf "dist/schemaward-$TARGET.tar.gz" -C archive "$binary" LICENSE
          cp wheels/*.whl dist
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.whl >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  # Users name the Action by `vX` or `vX.Y`. A patch for an older line does not take `vX` from a newer one.
  short-tags:
    needs: release
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - run: |
          for short in "${GITHUB_REF_NAME%.*}" "${GITHUB_REF_NAME%%.*}"; do
            newest=$(git tag --list "$short.*" --sort=version:refname | grep -Ex 'v[0-9]+\.[0-9]+\.[0-9]+' | tail -n 1)
            if [[ $newest == "$GITHUB_REF_NAME" ]]; then git push --force origin "HEAD:refs/tags/$short"; fi
          done
