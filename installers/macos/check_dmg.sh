#!/usr/bin/env bash
# Copies the app out of the disk image, uses it, and leaves a picture of the screen in build/.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
hdiutil attach -nobrowse -readonly -mountpoint "$scratch/volume" dist/*.dmg
ditto "$scratch/volume/Ustav.app" "$scratch/Ustav.app"
hdiutil detach "$scratch/volume"
codesign --verify --deep --strict "$scratch/Ustav.app"
program=$scratch/Ustav.app/Contents/MacOS/ustav
(cd installers && uv run python -m checks.frozen "$program")

HOME=$scratch "$program" &
sleep 15
screencapture -x build/macos-window.png
kill "$!" # It fails if the app has ended by itself.
[ ! -e "$scratch/Library/Application Support/ustav/logs/errors.log" ]
