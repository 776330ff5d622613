#!/usr/bin/env bash
# Checks what a user's process loads: no LLVM, no vendor library, and every name that stock exports
# for clang 19 and 22.
#   check-library.sh BUILD_FOLDER
set -euo pipefail
build=${1:?the build folder}
status=0

# Stock has these for older compilers, for other vendors' compilers and for its own tools.
left_out='__kmpc_push_target_tripcount(_mapper)?|__tgt_target(_teams)?(_nowait)?(_mapper)?'
left_out+='|__tgt_target_data_(begin|end|update)(_nowait)?|__tgt_target_kernel_(nowait|replay)'
left_out+='|__tgt_(register_requires|rtl_init|rtl_deinit|init_all_rtls|activate_record_replay)'
left_out+='|__tgt_interop_(get|use60|release)|__tgt_target_sync|ompt_libomptarget_connect'

exports() {
  nm -D --defined-only "$1" | awk '$2 == "T" { sub(/@@/, "@", $3); print $3 }' | sort -u
}

for library in "$build/lib/libomptarget.so" "$build"/lib/gantry/plugin-*.so; do
  needed=$(ldd "$library")
  if grep -iE 'libLLVM|libclang|libcuda|libnv|libhsa|libamd|libze_|libOpenCL|not found' <<<"$needed"; then
    echo "$library needs the libraries above"
    status=1
  fi
done

for version in 19 22; do
  ours=$(exports "$build/lib/libomptarget.so.$version.1")
  stock=$(exports "$("$(dirname "$0")/../find-stock.sh" "$version")")
  if comm -13 <(echo "$ours") <(echo "$stock") | grep -vxE "($left_out)(@.*)?"; then
    echo "stock $version exports the names above, and we do not"
    status=1
  fi
done
exit $status
