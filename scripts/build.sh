#!/usr/bin/env bash
# Sets up, then builds in build/.
#   build.sh product|all [PART]
# PART is `runtime`, which is what a program needs, or `pack`, which adds what its tests need.
set -euo pipefail
scope=${1:?product or all}
cd "$(dirname "$0")/.."
scripts/setup.sh "$scope"

deps=${GANTRY_DEPS_DIR:-$HOME/.cache/gantry}
options=(-G Ninja "-DGANTRY_DEPS_DIR=$deps")
# The launcher is part of every command, so adding it later would make ninja compile all again.
if [[ ! -e build/CMakeCache.txt ]] && type -P ccache >/dev/null; then
  options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
fi

# A build that has the tests keeps them.
if [[ $scope == all ]]; then
  options+=(-DGANTRY_BUILD_TESTS=ON)
  grep -qs '^GANTRY_BUILD_TESTS:BOOL=ON' build/CMakeCache.txt || rm -f build/build.ninja
elif [[ ! -e build/CMakeCache.txt ]]; then
  options+=(-DGANTRY_BUILD_TESTS=OFF)
fi

# CMake must look again for whatever set-up has just provided.
if [[ ! -e build/build.ninja || $deps/last-provided -nt build/configured ]]; then
  cmake -B build "${options[@]}" >&2
  touch build/configured
fi

# Some targets exist only where their vendor's headers do, so they are chosen from ninja's list.
runtime='omptarget|gantry-cc|gantry-info|gantry-run|gantry-rtc|gantry-link|gantry_plugin_[a-z_]+|gantry_device_runtime'
case ${2:-} in
  runtime) wanted=$runtime ;;
  pack) wanted="$runtime|witness|conformance" ;;
  *) wanted=all ;;
esac
mapfile -t targets < <(ninja -C build -t targets all | cut -d: -f1 | grep -xE "$wanted")
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${targets[@]}" >&2
