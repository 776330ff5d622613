#!/bin/sh
# Runs Gantry's packed tests and benchmark. It needs only a GPU driver and python3; see --help.
set -eu
pack=$(dirname "$(realpath "$0")")
if [ -n "${UNPACK_TO:-}" ]; then
  work=$UNPACK_TO
  mkdir -p "$work"
else
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
fi
tar -C "$work" -xzf "$pack/tree.tar.gz"
work=$(realpath "$work")

export GANTRY_DEPS_DIR="$work/deps" LIT_TOOLS_DIR="$work/tools" PYTHONUNBUFFERED=1
export LD_LIBRARY_PATH="$work/system${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
PYTHONPATH=$work/scripts:$work/test/lit python3 "$work/scripts/pack/run.py" "$pack" "$@"
