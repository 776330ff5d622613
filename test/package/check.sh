#!/usr/bin/env bash
# Delivers Gantry in one form, hides the checkout, and then has as_user.sh use it.
#   check.sh prefix|deb|tarball|fetched|without-headers BUILD_FOLDER
set -euo pipefail
form=${1:?the form}
build=$(realpath "${2:?the build folder}")
root=$(realpath "$(dirname "$0")/../..")
deps=${GANTRY_DEPS_DIR:-$HOME/.cache/gantry}
hidden=("$build" "$root" "$deps")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# With what has not been committed yet.
make_repository() {
  git init -q -b main repository
  git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar -C "$root" --null --ignore-failed-read -cf - -T - | tar -C repository -xf -
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@localhost commit -qm "A snapshot"
}

case $form in
  prefix)
    cmake --install "$build" --prefix first >/dev/null
    given="$work/moved here"
    mv first "$given"
    ;;
  deb)
    cpack --config "$build/CPackConfig.cmake" -G DEB -B . >/dev/null
    dpkg-deb --extract gantry_*.deb unpacked
    given=$work/unpacked/opt/gantry
    # It replaces nothing of the system's, and apt can meet its dependencies.
    [[ $(ls unpacked) == opt && $(ls unpacked/opt) == gantry ]]
    apt-get --simulate --no-install-recommends install ./gantry_*.deb >/dev/null
    ;;
  tarball)
    cpack --config "$build/CPackConfig.cmake" -G TGZ -B . >/dev/null
    tar -xf gantry-*.tar.gz
    given=$(echo "$work"/gantry-*/)
    ;;
  fetched)
    make_repository
    given=file://$work/repository
    # Beside another libomp, what a build from source needs is in set-up's folder alone.
    [[ ! -d $deps/libomp-19-dev ]] || hidden=("$build" "$root")
    ;;
  without-headers)
    # A cache entry that is false, but does not end in NOTFOUND, is not searched for again.
    cmake -S "$root" -B bare -G Ninja -DGANTRY_{CUDA,HSA,LEVEL_ZERO,OPENCL,LLVM}_INCLUDE_DIR=OFF >log
    for part in "AMDGPU plugin" "CUDA plugin" "Level Zero plugin" "OpenCL plugin" "HSA simulator"; do
      grep "The $part is left out" log
    done
    ninja -C bare -t targets all >plan
    grep -q plugin-host.so plan
    ! grep -E 'plugin-(amdgpu|cuda|level_zero|opencl).so' plan || exit 1
    exit 0
    ;;
  *)
    echo "check.sh: unknown form '$form'" >&2
    exit 2
    ;;
esac

cp "$root/test/package/as_user.sh" .
cp -r "$root/examples" .
# shellcheck disable=SC2016 # the inner shell expands these
unshare --map-root-user --mount bash -ec '
  for folder in "${@:3}"; do
    [[ ! -d $folder ]] || mount -t tmpfs none "$folder"
  done
  ./as_user.sh "$1" "$2"' - "$form" "$given" "${hidden[@]}"
