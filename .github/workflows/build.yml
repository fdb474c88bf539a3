name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  UV_PYTHON: "3.11"

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v6
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os != 'Linux'
        run: uv run pytest

  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux build runs on systems as new as the one that made it.
        system: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v6
      - name: Check the tag against the version
        if: github.ref_type == 'tag'
        run: test "$(uv run ustav --version | tr -d '\r')" = "Ustav ${GITHUB_REF_NAME#v}"
      - name: Install Linux tools
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libegl1 libgl1 libxkbcommon-x11-0 libxcb-{cursor0,icccm4,image0,keysyms1,render-util0,shape0} \
            debootstrap debian-archive-keyring imagemagick xdotool xvfb
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --no-progress -y
      - name: Unlock the signing certificate
        if: runner.os == 'macOS' && github.ref_type == 'tag'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          IDENTITY: ${{ secrets.MACOS_SIGNING_IDENTITY }}
        run: |
          [ -n "$CERTIFICATE" ] || exit 0
          keychain=$RUNNER_TEMP/signing.keychain-db
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/signing.p12"
          security create-keychain -p "$PASSWORD" "$keychain"
          security set-keychain-settings -t 7200 "$keychain"
          security unlock-keychain -p "$PASSWORD" "$keychain"
          security import "$RUNNER_TEMP/signing.p12" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$PASSWORD" "$keychain" >/dev/null
          security list-keychains -d user -s "$keychain"
          echo "MACOS_SIGNING_IDENTITY=$IDENTITY" >>"$GITHUB_ENV"
      - name: Build
        env:
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_APP_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: uv run --group build python installers/build.py
      - name: Install and launch on Linux
        if: runner.os == 'Linux'
        run: sudo env "PATH=$PATH:/usr/sbin" UV_NO_SYNC=1 xvfb-run installers/linux/check_deb.sh
      - name: Install and launch on Windows
        if: runner.os == 'Windows'
        run: uv run python installers/windows/check_setup.py
      - name: Install and launch on macOS
        if: runner.os == 'macOS'
        run: installers/macos/check_dmg.sh
      - uses: actions/upload-artifact@v4
        with:
          name: installers-${{ runner.os }}
          path: dist/
      - uses: actions/upload-artifact@v4
        with:
          name: window-${{ runner.os }}
          path: build/*.png

  publish:
    if: github.ref_type == 'tag'
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: installers-*
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum ustav* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" ustav* SHA256SUMS --verify-tag --generate-notes
