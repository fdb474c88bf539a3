#!/usr/bin/env bash
# Runs a command beside Wine 10, a Windows Python and PowerShell, on Debian, as root:
#
#   installers/windows/wine.sh wine python -m pytest
#
# The first run makes them in $USTAV_WINE. It needs debootstrap, micromamba, uv and Xvfb.
set -euo pipefail
project=$(cd "$(dirname "$0")/../.." && pwd)
base=${USTAV_WINE:-$HOME/.cache/ustav-wine}
root=$base/root
python=$root/opt/python

inside() {
  # The mounts belong to a namespace of their own, so none outlives the command.
  # With Wine's own C++ runtime in the place of Microsoft's, llama.cpp stalls for seconds at a time.
  # shellcheck disable=SC2016
  unshare --mount bash -euc '
    root=$1 project=$2; shift 2
    for shared in /proc /dev /tmp "$project"; do mkdir -p "$root$shared"; mount --rbind "$shared" "$root$shared"; done
    exec chroot "$root" env -i --chdir="$project" HOME=/root PATH=/usr/bin:/usr/sbin LANG=C.UTF-8 \
      DISPLAY="${DISPLAY:-}" XAUTHORITY="${XAUTHORITY:-}" WINEARCH=win64 WINEDEBUG=-all \
      WINEDLLOVERRIDES="mshtml=;msvcp140,vcomp140=n,b" \
      WINEPATH="Z:\\opt\\python;Z:\\opt\\python\\Library\\bin;Z:\\opt\\powershell\\powershell" "$@"
  ' - "$root" "$project" "$@"
}

make_wine() {
  debootstrap --variant=minbase trixie "$root"
  echo "127.0.0.1 localhost" >"$root/etc/hosts"
  inside apt-get install -y -qq --no-install-recommends wine wine64 fonts-wine fonts-dejavu-core \
    libfontconfig1 libfreetype6 binutils-mingw-w64-x86-64 nsis
  inside WINEDLLOVERRIDES="mscoree=;mshtml=" sh -c 'wineboot --init && wineserver --wait'
  cp "$root"/usr/share/fonts/truetype/dejavu/*.ttf "$root/root/.wine/drive_c/windows/Fonts"
}

make_python() {
  micromamba create -qy -p "$python" --platform win-64 -c conda-forge python=3.11
  rm -rf "${python:?}/lib" # It would hide Lib.
}

# Qt uses the ICU that Windows has and Wine lacks. This stand-in stays in Wine's own system32.
make_icu() {
  local system=/root/.wine/drive_c/windows/system32 version
  micromamba create -qy -p "$base/icu" --platform win-64 -c conda-forge --no-deps icu
  cp "$base"/icu/Library/bin/icu{uc,dt}[0-9]*.dll "$root$system"
  version=$(basename "$root$system"/icuuc[0-9]*.dll | tr -cd 0-9)
  {
    printf 'LIBRARY icuuc.dll\nEXPORTS\n'
    inside x86_64-w64-mingw32-objdump -p "$system/icuuc$version.dll" |
      sed -nE "s/.*\s((ucnv|UCNV)_\w+)_$version\$/\1 = icuuc$version.\1_$version/p" | sort -u
  } >"$root/opt/icuuc.def"
  inside x86_64-w64-mingw32-ld --shared -e 0 -o "$system/icuuc.dll" /opt/icuuc.def
}

make_powershell() {
  micromamba create -qy -p "$root/opt/powershell" --platform win-64 -c conda-forge --no-deps powershell
}

install_packages() {
  # Tests use numpy, whose later versions call functions that Wine lacks.
  sed 's/^numpy==[^ ]*/numpy<2/' "$project/requirements.lock" |
    uv pip install --quiet --target "$python/Lib/site-packages" --python-platform x86_64-pc-windows-msvc \
      --python-version "$(basename "$python"/conda-meta/python-3*.json | cut -d- -f2)" \
      --link-mode copy -r -
}

once() {
  [ ! -e "$base/done-$1${2:-}" ] || return 0
  "$1" >&2
  touch "$base/done-$1${2:-}"
}

mkdir -p "$base"
once make_wine
once make_python
once make_icu
once make_powershell
once install_packages "-$(cksum <"$project/requirements.lock" | tr -d ' ')"
ln -sfn "$project/desktop/ustav" "$python/Lib/site-packages/ustav"
ln -sfn "$project/resources" "$python/Lib/site-packages/ustav_resources"
ln -sfn "$project/docs/guide" "$python/Lib/site-packages/ustav_guide"
# Windows Python cannot start on a terminal or file that Wine hands over; pipes work.
inside "$@" </dev/null 2>&1 | cat
