#!/usr/bin/env bash
# Sets up, then builds in build/.
#   build.sh product|all
set -euo pipefail
scope=${1:?product or all}
cd "$(dirname "$0")/.."
scripts/setup.sh "$scope"

options=(-G Ninja "-DGANTRY_DEPS_DIR=${GANTRY_DEPS_DIR:-$HOME/.cache/gantry}")
if type -P ccache >/dev/null; then
  options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
fi

if [[ $scope == all ]] && ! grep -qs '^GANTRY_BUILD_TESTS:BOOL=ON' build/CMakeCache.txt; then
  cmake -B build "${options[@]}" -DGANTRY_BUILD_TESTS=ON >&2
elif [[ ! -e build/build.ninja ]]; then
  cmake -B build "${options[@]}" "-DGANTRY_BUILD_TESTS=$([[ $scope == all ]] && echo ON || echo OFF)" >&2
fi
cmake --build build --parallel "$(nproc)" >&2
