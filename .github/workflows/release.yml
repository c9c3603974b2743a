# Builds and tests the release files on every platform. A tag such as v1.2.3 also publishes them.
# See docs/releasing.md.
name: release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: 0
  PYTHON: python
  # The rust-version of Cargo.toml.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update

      - name: Build the release files
        run: python scripts/release --tag "$TAG"
        env:
          TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
      - name: Install them in a clean environment
        run: scripts/check-install dist
      - uses: actions/upload-artifact@v6
        with:
          name: dist-${{ matrix.os }}
          # One sdist serves every platform.
          path: |
            dist/*.whl
            dist/command/
            ${{ matrix.os == 'ubuntu-24.04' && 'dist/*.tar.gz' || '' }}
          if-no-files-found: error

      - name: Run the Python tests on the installed wheel
        if: ${{ !cancelled() }}
        run: |
          python -m pip install 'pip>=25.1'
          python -m pip install --group test dist/*.whl
          python -m pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadfile python/tests
      - name: Run the Rust tests
        if: ${{ !cancelled() }}
        run: cargo test --workspace --exclude mercer-py --locked --no-fail-fast

  # The project's whole CI, the oldest dependencies that it allows, and the builds from source.
  source:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          # pip and cargo cannot install from a shallow clone.
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.10
            3.13
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default --no-self-update
      - run: .ci/run
      - run: PYTHON=python3.10 scripts/test-oldest
      - run: scripts/check-install dev

  # The two jobs that can publish run no code from the repository.
  pypi:
    if: github.event_name == 'push'
    needs: [build, source]
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write # for trusted publishing
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: rm -r dist/command
      - uses: pypa/gh-action-pypi-publish@release/v1

  github:
    needs: pypi
    runs-on: ubuntu-24.04
    permissions:
      contents: write # to make the release
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - name: Publish the files with their checksums
        working-directory: dist
        run: |
          mv command/* . && rmdir command
          sha256sum mercer-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes mercer-* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
