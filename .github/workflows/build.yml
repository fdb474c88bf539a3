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
  UV_NO_SYNC: "1"

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, windows-2022, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v6
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os != 'Linux'
        run: .ci/install && uv run pytest

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux build runs only on systems as new as the one that made it, so it is made in an old one.
          - { system: ubuntu-24.04, image: "ubuntu:22.04" }
          - { system: windows-2022, image: "" }
          - { system: macos-15, image: "" }
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.image }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - name: Install Linux tools
        if: runner.os == 'Linux'
        run: installers/linux/prepare.sh
      - uses: astral-sh/setup-uv@v6
      - run: .ci/install
      - name: Check the tag against the version
        if: github.ref_type == 'tag'
        run: test "$(uv run ustav --version | tr -d '\r')" = "Ustav ${GITHUB_REF_NAME#v}"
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
        run: uv run python installers/build.py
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
        if: runner.os != 'Linux'
        with:
          name: window-${{ runner.os }}
          path: build/*.png

  # It needs mounts, which a container lacks, and Debian 12's keys, which Ubuntu 22.04 lacks.
  install-on-linux:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v6
      - uses: actions/download-artifact@v5
        with:
          name: installers-Linux
          path: dist
      - run: sudo installers/linux/prepare.sh debootstrap debian-archive-keyring imagemagick xauth xdotool xvfb
      - run: .ci/install
      - run: sudo env "PATH=$PATH:/usr/sbin" UV_NO_SYNC=1 xvfb-run installers/linux/check_deb.sh
      - uses: actions/upload-artifact@v4
        with:
          name: window-Linux
          path: build/*.png

  publish:
    if: github.ref_type == 'tag'
    needs: [test, build, install-on-linux]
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
