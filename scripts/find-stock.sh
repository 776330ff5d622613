#!/usr/bin/env bash
# Prints the path of LLVM's own libomptarget, whether set-up installed it or had to unpack it.
#   find-stock.sh 19|22
set -euo pipefail
version=${1:?19 or 22}
for root in "${GANTRY_DEPS_DIR:-$HOME/.cache/gantry}"/* ""; do
  library=$root/usr/lib/llvm-$version/lib/libomptarget.so.$version.1
  if [[ -e $library ]]; then
    exec realpath "$library"
  fi
done
echo "find-stock: LLVM $version's libomptarget is missing; run ./dev build" >&2
exit 1
