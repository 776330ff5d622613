#!/usr/bin/env bash
# ./dev run, ./dev test and ./dev run again must not change a command that has been run, since ninja
# would run it again. It configures as they do, on a machine that gains ccache, and compiles nothing.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/bin" "$work/tree/scripts"

IFS=: read -ra folders <<<"$PATH"
find -H "${folders[@]}" -mindepth 1 -maxdepth 1 ! -type d ! -name ccache ! -name cmake \
  -exec cp -sn -t "$work/bin" {} + 2>/dev/null || true
stand_in() {
  printf '#!/bin/bash\n%s\n' "$2" >"$work/$1"
  chmod +x "$work/$1"
}
stand_in bin/cmake "[[ \$1 == --build ]] || exec '$(type -P cmake)' \"\$@\""
stand_in tree/scripts/setup.sh "[[ \$1 == product ]] || ln -sf /bin/true '$work/bin/ccache'"
cp "$root/scripts/build.sh" "$work/tree/scripts"
find "$root" -mindepth 1 -maxdepth 1 ! -name 'build*' ! -name scripts -exec ln -st "$work/tree" {} +

commands_after() {
  PATH=$work/bin "$work/tree/scripts/build.sh" "$@" >&2
  ninja -C "$work/tree/build" -t commands | sort
}
expect_none_changed() {
  changed=$(comm -23 "$work/$1" "$work/$2" | wc -l)
  if ((changed > 0)); then
    echo "FAIL: $changed commands of the step '$1' have changed in the step '$2'"
    exit 1
  fi
}

commands_after product runtime >"$work/run"
commands_after all >"$work/test"
commands_after product runtime >"$work/run-again"
grep -q support/log.cpp "$work/run"
grep -q unit_tests "$work/test"
expect_none_changed run test
expect_none_changed test run-again
