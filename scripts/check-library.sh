#!/usr/bin/env bash
# Checks what a user's process loads: no LLVM, no vendor library, and every name that stock exports.
#   check-library.sh BUILD_FOLDER
set -euo pipefail
build=${1:?the build folder}
status=0

exports() {
  nm -D --defined-only "$1" | awk '$2 == "T" { sub(/@@/, "@", $3); print $3 }' | sort -u
}

for library in "$build/lib/libomptarget.so" "$build"/lib/gantry/plugin-*.so; do
  needed=$(ldd "$library")
  if grep -iE 'libLLVM|libclang|libcuda|libnv|libhsa|libamd|libze_|not found' <<<"$needed"; then
    echo "$library needs the libraries above"
    status=1
  fi
done

for version in 19 22; do
  ours=$(exports "$build/lib/libomptarget.so.$version.1")
  stock=$(exports "$("$(dirname "$0")/find-stock.sh" "$version")")
  if comm -13 <(echo "$ours") <(echo "$stock") | grep .; then
    echo "stock $version exports the names above, and we do not"
    status=1
  fi
done
exit $status
