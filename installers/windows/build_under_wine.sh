#!/usr/bin/env bash
# Builds the Windows installer on Debian. See wine.sh for what it needs.
set -euo pipefail
wine=$(dirname "$0")/wine.sh
"$wine" wine python installers/build.py --no-package
# This Wine runs 64-bit programs only.
"$wine" makensis -V2 "-XTarget amd64-unicode" installers/windows/ustav.nsi
