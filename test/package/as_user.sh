#!/usr/bin/env bash
# Does what the manual tells a new user to do, in a folder that holds a copy of examples/.
#   as_user.sh FORM PREFIX_OR_URL
set -euxo pipefail
form=$1
prefix=$2
unset LD_LIBRARY_PATH
export OMP_TARGET_OFFLOAD=mandatory XDG_CACHE_HOME=$PWD/cache

# build_with_cmake FOLDER C_COMPILER CXX_COMPILER ARCHITECTURES [OPTION]...
build_with_cmake() {
  cmake -S examples/cmake -B "$1" -G Ninja "-DCMAKE_C_COMPILER=$2" "-DCMAKE_CXX_COMPILER=$3" \
    "-DGANTRY_OFFLOAD_ARCH=$4" "${@:5}" >/dev/null
  cmake --build "$1"
}

passes() {
  "$@" | grep -x PASS
}

if [[ $form == fetched ]]; then
  build_with_cmake fetched clang-22 clang++-22 host "-DGANTRY_URL=$prefix" -DCMAKE_BUILD_TYPE=Debug
  passes fetched/springs
  exit 0
fi

export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix PKG_CONFIG_PATH=$prefix/lib/pkgconfig
gantry-info --check

build_with_cmake fat clang-22 clang++-22 "gfx90a;host" -DCMAKE_BUILD_TYPE=Release
passes fat/springs
GANTRY_PLUGINS=amdgpu passes gantry-sim amdgpu -- fat/springs
gantry-info --check fat/springs | grep -F "Gantry's, at ${prefix%/}/lib/libomptarget.so"
if [[ $form != prefix ]]; then
  exit 0
fi

build_with_cmake old clang-19 clang++-19 gfx90a
passes gantry-sim amdgpu -- old/springs
build_with_cmake wrapped gantry-cc gantry-c++ host
passes wrapped/springs

make -C examples/cmake CC=gantry-cc CXX=gantry-c++ GANTRY_OFFLOAD_ARCH=gfx942
passes gantry-sim amdgpu --arch gfx942 -- examples/cmake/springs

# pkg-config escapes the space in the prefix, for a shell such as make's.
eval "flags=($(pkg-config --cflags --libs gantry))"
# shellcheck disable=SC2154 # eval has set it
clang-22 -O2 --offload-arch=gfx90a "${flags[@]}" examples/heat.c -o heat -lm
gantry-sim amdgpu --stats -- ./heat 2>&1 | grep 'stats: dispatch'

FC=gantry-flang cmake -S examples/fortran -B fortran -G Ninja -DGANTRY_OFFLOAD_ARCH=host >/dev/null
cmake --build fortran
passes fortran/jacobi

cmake -S examples/hip -B hip -G Ninja -DGPU_TARGETS="gfx90a;host" >/dev/null
cmake --build hip
hip/saxpy | grep 'PASS on'
"$prefix/lib/gantry/hip/bin/hipcc" -fgpu-rdc --offload-arch=gfx90a examples/hip/saxpy.hip -o saxpy
gantry-sim amdgpu -- ./saxpy | grep 'PASS on'

gantry-cc examples/runtime_compile/main.c --offload-arch=host -o compiles
passes ./compiles

cmake -S examples/plugin -B plugin -G Ninja >/dev/null
cmake --build plugin
gantry-conformance plugin/plugin-tiny.so "$prefix/share/gantry/conformance/x86-64.so" --gtest_brief=1
GANTRY_PLUGINS=$PWD/plugin/plugin-tiny.so GANTRY_LOG=info passes fortran/jacobi 2>log
grep 'device 0 is Tiny' log
