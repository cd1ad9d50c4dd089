#!/usr/bin/env bash
# Recomputes a sample of the records on ARM Linux (emulated by QEMU) or on Windows (by Wine).
#
#     scripts/other_systems.sh windows
#     scripts/other_systems.sh arm
#     scripts/other_systems.sh arm -m cgplib.papers.recheck --experiments 5   # Python's arguments
#
# It runs on x86-64 Debian, and needs uv, micromamba and
#     apt-get install qemu-user-static libc6-arm64-cross wine
# Each system is built once, from exact-versions.txt, in $CGPLIB_SYSTEMS. It runs the working tree.
set -euo pipefail
cd "$(dirname "$0")/.."

case "${1:-}" in
  arm) conda_platform=linux-aarch64 wheel_platform=aarch64-manylinux_2_28 ;;
  windows) conda_platform=win-64 wheel_platform=x86_64-pc-windows-msvc ;;
  *) echo "usage: $0 arm|windows [ARGUMENTS FOR PYTHON]" >&2 && exit 2 ;;
esac
system=$1 && shift
[ $# -gt 0 ] || set -- -m cgplib.papers.recheck
home=${CGPLIB_SYSTEMS:-${XDG_CACHE_HOME:-$HOME/.cache}/cgplib-systems}/$system

if [ ! -e "$home/python/ready" ]; then
  micromamba create --quiet --yes --prefix "$home/python" --platform $conda_platform \
    --override-channels --channel conda-forge python=3.11
  touch "$home/python/ready"
fi
uv pip sync --quiet exact-versions.txt --target "$home/packages" --only-binary :all: \
  --python-version 3.11 --python-platform $wheel_platform

# The settings that stand in for another x86 processor are not for these systems.
unset NUMBA_CPU_NAME NUMBA_CPU_FEATURES NPY_DISABLE_CPU_FEATURES PYTHONDONTWRITEBYTECODE

if [ "$system" = arm ]; then
  export PYTHONPATH=$PWD:$home/packages NUMBA_CACHE_DIR=$home/numba
  export PYTHONPYCACHEPREFIX=$home/bytecode
  exec qemu-aarch64-static -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$home/python/lib" \
    "$home/python/bin/python3.11" "$@"
fi

# Wine's own C library lacks functions that NumPy needs; conda-forge's Python brings Microsoft's.
export WINEPREFIX=$home/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml="
if [ ! -e "$WINEPREFIX/ready" ]; then
  winecfg -v win10
  touch "$WINEPREFIX/ready"
fi
export PYTHONPATH="Z:$PWD;Z:$home/packages" NUMBA_CACHE_DIR=Z:$home/numba
export PYTHONPYCACHEPREFIX=Z:$home/bytecode
true | wine "$home/python/python.exe" "$@" 2>&1 | cat  # Under Wine, Python starts only on pipes.
