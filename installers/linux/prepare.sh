#!/usr/bin/env bash
# Installs what building and checking the Linux installers need, on a bare Debian or Ubuntu, as root.
set -euo pipefail
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
  binutils ca-certificates xz-utils libgomp1 libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 fonts-dejavu-core \
  libxkbcommon-x11-0 libxcb-{cursor0,icccm4,image0,keysyms1,render-util0,shape0} "$@"
