// A program that has no image for a GPU says once that it leaves it idle, unless that was chosen.
// REQUIRES: gpu, gantry-library
// UNSUPPORTED: wrapped, cpu-driver
// RUN: %cached gantry-cc --offload-arch=host -O2 -I%S/../include %s -o %t
// DEFINE: %{any} = env -u GANTRY_PLUGINS
// DEFINE: %{silent} = 2>&1 | FileCheck %s --check-prefix=SILENT --implicit-check-not=gantry:
//
// RUN: %{any} %run %t 2>&1 | FileCheck %s --implicit-check-not=gantry:
// RUN: env GANTRY_PLUGINS=%plugin,host %run %t 2>&1 | FileCheck %s --implicit-check-not=gantry:
// RUN: %{any} GANTRY_DEVICE_TYPE=all %run %t 2>&1 | FileCheck %s --implicit-check-not=gantry:
// CHECK: gantry: warning: this program leaves [[CHIP:[a-z0-9_]+]]{{.*}} idle: it holds images for x86
// CHECK-SAME: build it with --offload-arch=[[CHIP]]
// CHECK: PASS
//
// RUN: env GANTRY_PLUGINS=host %run %t %{silent}
// RUN: %{any} GANTRY_DEVICE_TYPE=cpu %run %t %{silent}
// RUN: %{any} OMP_TARGET_OFFLOAD=disabled %run %t on_the_host %{silent}
// RUN: %if simulator && !sanitizer %{ env GANTRY_PLUGINS=%plugin,host ROCR_VISIBLE_DEVICES= %witness %t %{silent} %}
// SILENT: PASS
//
// A program that uses the GPU says nothing of the CPU, but does of another vendor's GPU.
// RUN: %cc %s -o %t.gpu
// RUN: env GANTRY_PLUGINS=%plugin,host %run %t.gpu %{silent}
// RUN: %if level_zero && simulator %{ %{any} gantry-sim amdgpu -- %run %t.gpu 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OTHER %}
// OTHER: leaves gfx90a{{.*}} idle: it holds images for spirv64. {{.*}} --offload-arch=gfx90a
//
// No vendor's library starts for a program that offloads nothing, as before a fork.
// RUN: %{any} GANTRY_LOG=info %run %t counts_devices 2>&1 | not grep 'plugin %plugin'
//
// Nor does one start where no driver shows its GPU.
// DEFINE: %{has_driver} = compgen -G '/dev/@(dri|kfd|nv[gi]*|dxg)' || test -e /proc/driver/nvidia
// RUN: shopt -s extglob
// RUN: %{has_driver} || %{any} GANTRY_LOG=info %witness %t 2>&1 | not grep 'plugin %plugin'
// RUN: %{has_driver} || %{any} GANTRY_LOG=info %run %t 2>&1 | grep 'info: plugin' | not grep -vE '%plugin|host'
//
// RUN: %if !sanitizer %{ %{any} %if simulator %{ %sim -- %} gantry-info --check %t > %t.check || true %}
// RUN: %if !sanitizer %{ grep 'note .*: it leaves .* idle; build it with --offload-arch=' %t.check %}

#include "expect.h"

static int runs_on_host(void) {
  int on_host = -1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  return on_host;
}

static void counts_devices(void) {
  EXPECT(omp_get_num_devices() > 0);
}

static void on_a_device(void) {
#pragma omp parallel num_threads(2)
  for (int i = 0; i < 2; i++) {
    EXPECT(!runs_on_host());
  }
}

static void on_the_host(void) {
  EXPECT_EQ(runs_on_host(), omp_get_num_devices() == 0);
}

int main(int argc, char** argv) {
  CASE(counts_devices);
  CASE(on_a_device);
  CASE(on_the_host);
  return finish();
}
