#!/usr/bin/env bash
# Installs what is missing, on Debian 12.
#   setup.sh product         what the library, the tools and a user's program need
#   setup.sh all             also what the tests, the linters and the benchmarks need
#   setup.sh hip             only AMD's own HIP, which `./dev test --full` runs
#   setup.sh intel-driver    only Intel's own driver, which `./dev test --full` runs
set -euo pipefail
scope=${1:?product, all, hip or intel-driver}
deps=${GANTRY_DEPS_DIR:-$HOME/.cache/gantry}

product_packages=(
  ccache cmake g++ ninja-build python3
  libabsl-dev libcli11-dev libdrm-dev libffi-dev libfmt-dev libhsa-runtime-dev nlohmann-json3-dev
  libxxhash-dev libze-dev opencl-c-headers spirv-headers
  clang-19 clang-tools-19 libomp-19-dev libomp5-19 lld-19 llvm-19 llvm-19-dev libclang-19-dev
  clang-22 clang-tools-22 lld-22 llvm-22 llvm-22-dev libclang-22-dev
)
test_packages=(
  git libgmock-dev libgtest-dev liboffload-22 llvm-22-tools xz-utils
  clang-format-22 clang-tidy-22 mypy shellcheck
  intel-opencl-icd ocl-icd-opencl-dev
  file flang-22 libflang-22-dev libmlir-22-dev libclang-rt-19-dev libopenmpi-dev make openmpi-bin pkgconf
)

say() { echo "setup: $*" >&2; }

apt_get() {
  local as_root=()
  if ((EUID != 0)); then
    as_root=(sudo)
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" >&2
}

update_package_lists() {
  if [[ -z ${updated:-} ]]; then
    apt_get update
    updated=yes
  fi
}

# Prints the packages that installing these would take away.
removed_by() {
  apt-get --simulate install --no-install-recommends "$@" |
    awk '$1 == "Remv" { printf "%s%s", separator, $2; separator = " " }'
}

# Nothing of the user's is ever removed. A package that conflicts with one of theirs, as Debian's
# versions of libomp do with each other, is unpacked into $deps instead.
install_packages() {
  local installed package removed missing=() compatible=()
  installed=$(dpkg-query -Wf '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
  for package in "$@"; do
    if ! grep -qxF "$package" <<<"$installed" && ! is_provided "$package"; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then
    return
  fi
  update_package_lists

  if [[ -z $(removed_by "${missing[@]}") ]]; then
    compatible=("${missing[@]}")
  else
    for package in "${missing[@]}"; do
      removed=$(removed_by "$package")
      if [[ -z $removed ]]; then
        compatible+=("$package")
      else
        say "installing $package would remove $removed"
        provide "$package" from_debian "$package" || return
      fi
    done
  fi
  if ((${#compatible[@]} > 0)); then
    say "installing ${compatible[*]}"
    apt_get install -y --no-remove --no-install-recommends "${compatible[@]}"
  fi
}

is_provided() {
  [[ -e $deps/$1 && ! -e $deps/$1.unfinished ]]
}

# provide NAME FUNCTION ARGUMENT... has FUNCTION fill the folder $deps/NAME, unless it exists.
provide() {
  local folder=$deps/$1
  if is_provided "$1"; then
    return
  fi
  rm -rf "$folder"
  mkdir -p "$deps"
  touch "$folder.unfinished"
  if ! "$2" "$folder" "${@:3}"; then
    rm -rf "$folder" "$folder.unfinished"
    return 1
  fi
  mv "$folder.unfinished" "$deps/last-provided"
  touch "$deps/last-provided"
}

from_debian() {
  say "unpacking $2 into $1"
  update_package_lists && mkdir "$1" &&
    (cd "$1" && apt-get -qq download "$2" 2>/dev/null && dpkg -x ./*.deb . && rm ./*.deb) && return
  say "cannot download and unpack $2"
  return 1
}

# Unpacks packages of a later release, with all that they depend on. Apt uses this machine's mirror,
# but lists and a database of its own, so the system's stay as they are.
from_later_debian() {
  local state=$1/apt mirror options archive
  say "unpacking ${*:3} of Debian $2 into $1"
  update_package_lists || return
  # shellcheck disable=SC2016 # Apt expands this.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | head -1)
  mkdir -p "$state"/{lists,archives}/partial
  touch "$state/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" \
    >"$state/sources.list"
  options=(-qq -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
    -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o "APT::Sandbox::User=$(id -un)")
  apt-get "${options[@]}" --error-on=any update >&2 &&
    apt-get "${options[@]}" install -y --download-only --no-install-recommends "${@:3}" >&2 || return
  for archive in "$state"/archives/*.deb; do
    dpkg -x "$archive" "$1" || return
  done
  rm -r "$state"
}

from_conda_forge() {
  local conda
  if ! conda=$(type -P micromamba || type -P mamba || type -P conda); then
    say "conda-forge's $2 needs micromamba, mamba or conda on PATH"
    return 1
  fi
  say "fetching ${*:2} from conda-forge"
  "$conda" create -y -q -p "$1" --override-channels -c conda-forge "${@:2}" >&2
}

from_pypi() {
  install_packages python3-pip &&
    say "fetching $2 from PyPI" &&
    python3 -m pip install -q --no-deps --only-binary :all: --target "$1" "$2" >&2
}

# Each OpenCL driver gets a folder `vendors`, for OCL_ICD_VENDORS, that names it alone.
# Conda-forge's build of Intel's needs a later C++ library than a program on Debian 12 has loaded.
intel_opencl() {
  install_packages python3-pip &&
    say "fetching Intel's OpenCL driver for CPUs from PyPI" &&
    python3 -m pip install -q --no-deps --ignore-installed --only-binary :all: --root "$1" --prefix / \
      intel-opencl-rt==2026.2.1 intel-cmplr-lib-rt==2026.2.1 tbb==2023.2.0 >&2 &&
    mkdir "$1/vendors" && find "$1" -name libintelocl.so >"$1/vendors/intel.icd"
}

pocl() {
  from_conda_forge "$1" pocl-cpu=7.1 && mkdir "$1/vendors" &&
    cp "$1/etc/OpenCL/vendors/pocl.icd" "$1/vendors"
}

has_cuda_header() {
  local folder
  for folder in "${CUDA_PATH:-/usr/local/cuda}" /usr/local/cuda /usr "$deps"/cuda-12/targets/*; do
    [[ ! -e $folder/include/cuda.h ]] || return 0
  done
  return 1
}

# The prefix's own lib folder would hide many of the system's libraries from a program, so `runtime`
# has only ROCr, and the C++ library that it needs.
provide_rocr() {
  local runtime=$deps/rocr-6.3/runtime
  provide rocr-6.3 from_conda_forge rocr-runtime=6.3.3 && mkdir -p "$runtime" &&
    ln -sf -t "$runtime" ../lib/{libhsa-runtime64.so{,.1},libstdc++.so.6,libgcc_s.so.1}
}

# Stock 19 rejects cubins from CUDA 13. The links give the prefix the shape that clang expects.
provide_cuda_12() {
  provide cuda-12 from_conda_forge cuda-nvcc-tools=12.9 cuda-cudart-dev_linux-64=12.9 \
    cuda-nvvm-impl=12.9 &&
    ln -sfn targets/x86_64-linux/include "$deps/cuda-12/include" &&
    ln -sfn targets/x86_64-linux/lib "$deps/cuda-12/lib64"
}

if ! type -P apt-get dpkg-query >/dev/null; then
  say "this is not Debian, so install the like of these yourself: ${product_packages[*]}"
  exit 0
fi

if [[ $scope == hip ]]; then
  provide hip-6.3 from_conda_forge hip-runtime-amd=6.3.3
  exit
fi

if [[ $scope == intel-driver ]]; then
  provide intel-driver from_later_debian forky libze-intel-gpu1 libze1 libigc2
  exit
fi

if [[ $scope == all ]]; then
  install_packages "${product_packages[@]}" "${test_packages[@]}"
else
  install_packages "${product_packages[@]}"
fi
# It has clang 22's omp.h, and conflicts with libomp-19-dev.
provide libomp-22-dev from_debian libomp-22-dev

if [[ $scope == all || -e /dev/kfd ]]; then
  provide rocm-device-libs from_conda_forge rocm-device-libs=6.4.3 ||
    say "skipped AMD's maths library: without ROCm, AMD kernels cannot call sin, exp and the like"
fi
if [[ $scope == all ]]; then
  provide_rocr ||
    say "skipped ROCr 6.3: gantry-sim --vendor-runtime has only the installed ROCr"
  provide llvm-spirv-19 from_conda_forge llvm-spirv-19=19.1.13 ||
    say "skipped Khronos's SPIR-V translator: there will be no Level Zero simulator"
  provide level-zero from_conda_forge level-zero=1.33.1 ||
    say "skipped conda-forge's Level Zero loader: the simulator runs under Debian's only"
  provide spirv-tools from_conda_forge "spirv-tools>=2025" ||
    say "skipped spirv-val: SPIR-V modules will not be validated"
  provide libamdhip64-dev from_debian libamdhip64-dev ||
    say "skipped AMD's HIP headers: our enumerators will not be checked against them"
  provide opencl-intel intel_opencl || say "skipped Intel's OpenCL driver: nothing will run on it"
  provide opencl-pocl pocl || say "skipped PoCL: nothing will run on it"
  provide_cuda_12 ||
    say "skipped CUDA 12: there will be no test of its cubins, and no stock column on NVIDIA"
fi
if [[ $scope == all || -e /dev/nvidiactl ]] && ! has_cuda_header; then
  provide cuda-headers from_pypi nvidia-cuda-runtime-cu12==12.9.79 ||
    say "skipped the CUDA plugin: it needs cuda.h, from the CUDA toolkit"
fi
