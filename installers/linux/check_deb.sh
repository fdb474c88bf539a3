#!/usr/bin/env bash
# Installs the .deb in a clean Debian tree that has no Python, uses it, and removes it. As root:
#
#   xvfb-run installers/linux/check_deb.sh [COMMAND...]
#
# COMMAND runs while it is installed, with USTAV naming the installed program.
# It needs debootstrap, xdotool and ImageMagick, and leaves a picture of the window in build/.
set -euo pipefail
cd "$(dirname "$0")/../.."
if [ -z "${USTAV_TREE:-}" ]; then
  USTAV_TREE=$(mktemp -d /var/tmp/ustav-tree-XXXXXX)
  export USTAV_TREE
  # By then the mounts have ended with their namespace.
  trap 'rm -rf --one-file-system "$USTAV_TREE"' EXIT
  unshare --mount installers/linux/check_deb.sh "$@"
  exit
fi

tree=$USTAV_TREE
fail() { echo "FAILED: $*" >&2 && exit 1; }
debootstrap --variant=minbase "${SUITE:-bookworm}" "$tree" >/dev/null
for shared in /proc /dev /tmp; do mount --rbind "$shared" "$tree$shared"; done
cp dist/ustav_*.deb "$tree/root/ustav.deb"
DEBIAN_FRONTEND=noninteractive chroot "$tree" apt-get install -y -qq --no-install-recommends /root/ustav.deb >/dev/null 2>&1
! compgen -G "$tree/usr/bin/python*" >/dev/null || fail "the tree has a Python"
# Qt goes without the GTK theme where there is no GTK.
libraries=$(chroot "$tree" env LD_LIBRARY_PATH=/opt/ustav/_internal \
  find /opt/ustav -type f -name '*.so*' ! -name libqgtk3.so -exec ldd {} +)
! grep 'not found' <<<"$libraries" || fail "a dependency is not declared"

export USTAV=$tree/root/run
cat >"$USTAV" <<EOF
#!/bin/sh
exec /usr/sbin/chroot "$tree" env --chdir="\$PWD" /usr/bin/ustav "\$@"
EOF
chmod +x "$USTAV"
mkdir "$tree/root/мой проект"
(cd / && HOME=/root LANG=C.UTF-8 LANGUAGE=ru exec "$USTAV" "/root/мой проект") &
trap 'kill "$!" 2>/dev/null || true' EXIT
window=$(timeout 60 xdotool search --sync --onlyvisible --pid "$!" | tail -1) || fail "no window"
sleep 2
mkdir -p build
import -window "$window" build/deb-window.png
kill "$!"
echo "the window: ok"

(cd installers && uv run python -m checks.frozen --no-mcp "$USTAV")
[ $# = 0 ] || "$@"

chroot "$tree" apt-get purge -y -qq ustav >/dev/null 2>&1
left=$(find "$tree" -mindepth 1 -xdev \( -name root -o -name var -o -name tmp \) -prune -o -iname '*ustav*' -print)
[ -z "$left" ] || fail "files were left: $left"
[ -d "$tree/root/.local/share/ustav" ] || fail "the user's data is gone"
echo "removed: ok"
