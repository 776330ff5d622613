#!/usr/bin/env bash
# Runs scripts/setup.sh against stand-ins for Debian's tools, for a user who has libomp 14.
set -euo pipefail
setup=$(dirname "$(realpath "$0")")/../../scripts/setup.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/bin"
export PATH=$work/bin:$PATH GANTRY_DEPS_DIR=$work/deps WORK=$work

stand_in() {
  { echo '#!/bin/bash' && cat; } >"$work/bin/$1"
  chmod +x "$work/bin/$1"
}

stand_in sudo <<<'exec "$@"'
stand_in micromamba <<<'exit 1'
stand_in python3 <<<'exit 1'
stand_in dpkg <<<'mkdir usr'
stand_in dpkg-query <<'END'
sed 's/^/installed /' "$WORK/installed"
END
stand_in apt-get <<'END'
echo "$*" >>"$WORK/calls"
conflicts=false
if [[ " $* " =~ \ (libomp-19-dev|libomp5-19|liboffload-22)\  ]] && grep -q libomp5-14 "$WORK/installed"; then
  conflicts=true
fi
case " $* " in
  *" --simulate "*) ! $conflicts || echo "Remv libomp5-14 [1:14.0.6-12]" ;;
  *" download "*) [[ -z $OFFLINE ]] && touch package.deb ;;
  *" install "*)
    if $conflicts; then
      [[ " $* " != *" --no-remove "* ]] || exit 100
      sed -i /libomp.*-14/d "$WORK/installed"
    fi
    printf '%s\n' "$@" >>"$WORK/installed"
    ;;
esac
END

fail() {
  echo "FAIL: $*"
  cat "$work/calls"
  exit 1
}

start_with() {
  rm -rf "$work/deps" "$work/calls"
  printf '%s\n' "$@" >"$work/installed"
}

start_with libomp-14-dev libomp5-14
"$setup" all </dev/null
grep -qx libomp-14-dev "$work/installed" || fail "libomp-14-dev was removed"
grep -qx clang-22 "$work/installed" || fail "a package with no conflict was not installed"
if grep -w install "$work/calls" | grep -v -e --simulate -e --no-remove; then
  fail "apt was free to remove a package"
fi
for package in libomp-19-dev libomp5-19 liboffload-22; do
  [[ -d $work/deps/$package/usr ]] || fail "$package was not unpacked"
done

rm "$work/calls"
"$setup" all </dev/null
[[ ! -e $work/calls ]] || fail "a second run called apt again"

start_with libomp-14-dev libomp5-14
if OFFLINE=1 "$setup" product </dev/null; then
  fail "a failed download went unnoticed"
fi
[[ ! -e $work/deps/libomp-19-dev ]] || fail "a failed download left its folder"

start_with cmake
"$setup" product </dev/null
grep -qx libomp-19-dev "$work/installed" || fail "libomp-19-dev was not installed"
[[ ! -e $work/deps/libomp-19-dev ]] || fail "libomp-19-dev was unpacked with no need"
