// Where no image fits, the message gives the cure that applies, and that cure works.
// REQUIRES: gfx90a
// UNSUPPORTED: sanitizer
// gantry-info is not part of the sanitized build, so it cannot load its plugins.
// DEFINE: %{build} = %cached gantry-cc -O2 -Wno-prio-ctor-dtor %s
// RUN: %{build} --offload-arch=gfx90a:xnack+ -o %t.on
// RUN: %{build} --offload-arch=gfx90a:xnack- -o %t.off
// RUN: %{build} --offload-arch=gfx90a,host -DUNIFIED -o %t.unified
// RUN: %{build} --offload-arch=gfx90a:xnack- -DUNIFIED -o %t.unified_off
// RUN: %{build} --offload-arch=gfx942:xnack+ -o %t.other
// DEFINE: %{stops} = not --crash %run
// DEFINE: %{check} = not %sim -- gantry-info --check
// DEFINE: %{says} = 2>&1 | FileCheck %s --implicit-check-not=HSA_XNACK \
// DEFINE:   --implicit-check-not=--offload-arch --check-prefix
//
// RUN: env HSA_XNACK=0 %{stops} %t.on %{says}=ON
// RUN: env -u HSA_XNACK %{check} %t.on %{says}=ON
// RUN: env -u HSA_XNACK %{stops} %t.unified %{says}=ON
// RUN: env -u HSA_XNACK %{check} %t.unified %{says}=ON
// RUN: env -u HSA_XNACK GANTRY_PLUGINS=amdgpu,host %run %t.unified %{says}=ON
// RUN: env HSA_XNACK=1 %run %t.on && env HSA_XNACK=1 %run %t.unified
// ON: run it with HSA_XNACK=1
//
// RUN: env HSA_XNACK=1 %{stops} %t.off %{says}=OFF
// RUN: env HSA_XNACK=1 %{check} %t.off %{says}=OFF
// RUN: env HSA_XNACK=0 %run %t.off
// OFF: run it with HSA_XNACK=0
//
// No setting helps an image for another chip, or one that forbids what the program requires.
// RUN: env -u HSA_XNACK GANTRY_PLUGINS=amdgpu,host %{stops} %t.other %{says}=REBUILD
// RUN: env HSA_XNACK=1 %{stops} %t.unified_off %{says}=REBUILD
// REBUILD: build it with --offload-arch=gfx90a.
// RUN: env -u HSA_XNACK %{stops} %t.unified_off %{says}=BOTH
// BOTH: build it with --offload-arch=gfx90a and run it with HSA_XNACK=1
//
// RUN: env HSA_XNACK=0 gantry-sim amdgpu --devices 2 --arch gfx90a,gfx942 -- not --crash %witness %t.off second \
// RUN:   %{says}=MIXED
// MIXED: though another device can: {{.*}} choose a device that fits
// MIXED-SAME: build it with --offload-arch=gfx942.
//
// RUN: env HSA_XNACK=0 GANTRY_DEVICE_TYPE=cpu %{stops} %t.off %{says}=TYPE
// TYPE: unset GANTRY_DEVICE_TYPE
// RUN: env GANTRY_PLUGINS=host %{stops} %t.off %{says}=PLUGINS
// PLUGINS: build it with --offload-arch=host; or else unset GANTRY_PLUGINS
// RUN: env ROCR_VISIBLE_DEVICES= %{stops} %t.off %{says}=HIDDEN
// HIDDEN: why plugin amdgpu finds no device

#include <omp.h>

#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#endif

// This numbers every device, before any image has come.
__attribute__((constructor(50))) static void count_early(int argc) {
  if (argc > 1) {
    omp_get_num_devices();
  }
}

int main(int argc, char** argv) {
  int on_host = 1;
#pragma omp target map(from : on_host) device(argc - 1)
  on_host = omp_is_initial_device();
  return on_host;
}
