#!/usr/bin/env bash
# Builds Gantry, then compiles and runs a program on the best device present.
#   run.sh [FILE [ARGUMENT]...]
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
source=${1:-$root/examples/heat.c}
shift || true

case $source in
  *.c) compiler=gantry-cc ;;
  *.cc | *.cpp | *.cxx) compiler=gantry-c++ ;;
  *.hip | *.cu) compiler=gantry-hipcc ;;
  *)
    echo "Usage: ./dev run [FILE [ARGUMENT]...], where FILE ends in .c, .cc, .cpp, .cxx, .hip or .cu" >&2
    [[ $source == --help ]] && exit 0 || exit 2
    ;;
esac
if [[ ! -f $source ]]; then
  echo "dev: no such file: $source" >&2
  exit 2
fi

"$root/scripts/build.sh" product runtime
program=$root/build/run/$(basename -- "${source%.*}")
mkdir -p "$root/build/run"
"$root/build/bin/$compiler" --offload-arch=native -O2 -gline-tables-only \
  "$(realpath -- "$source")" -o "$program" -lm
exec "$program" "$@"
