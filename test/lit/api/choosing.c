// The settings that choose devices, and where mapped data lives.
// RUN: %cc %if gpu %{ --offload-arch=host %} %s -o %t
//
// UNSUPPORTED: wrapped
// DEFINE: %{devices} = %run %t list
//
// RUN: %if gpu && !cpu-driver %{ env -u GANTRY_PLUGINS %{devices} | grep -xE '(%plugin )+' %}
// RUN: %if gpu %{ env GANTRY_PLUGINS=host,%plugin %{devices} | grep -xE '(host )+(%plugin )+' %}
// RUN: %if gpu && !cpu-driver %{ env -u GANTRY_PLUGINS GANTRY_DEVICE_TYPE=all %{devices} \
// RUN:   | grep -xE '(%plugin )+(host )+' %}
// RUN: %if gpu && !cpu-driver %{ env GANTRY_PLUGINS=host,%plugin GANTRY_DEVICE_TYPE=' GPU' %{devices} \
// RUN:   | grep -xE '(%plugin )+' %}
// RUN: env -u GANTRY_PLUGINS GANTRY_DEVICE_TYPE=cpu %{devices} | grep -xE '(host )+(opencl )*'
// RUN: env GANTRY_DEVICE_TYPE=fpga not --crash %run %t 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: no device can run {{.*}}, which GANTRY_DEVICE_TYPE leaves out)
//
// A card that two plugins reach gets one number.
// RUN: %if gpu && !cpu-driver %{ env GANTRY_PLUGINS=%plugin,%build/test/plugin-wrapper.so \
// RUN:   WRAPPER_PLUGIN=%build/lib/gantry/plugin-%plugin.so %{devices} > %t.twice \
// RUN:   && %{devices} | diff - %t.twice %}
//
// RUN: %if amdgpu && two-gpus %{ env ROCR_VISIBLE_DEVICES=1 %{devices} | grep -x 'amdgpu ' %}
// RUN: %if level_zero && simulator %{ env ZE_AFFINITY_MASK=1 %{devices} | grep -x 'level_zero ' %}
// RUN: %if cuda %{ env -u GANTRY_PLUGINS CUDA_VISIBLE_DEVICES= %{devices} | grep -xE '(host )+' %}
//
// RUN: %run %t maps_work
// RUN: env GANTRY_ALLOC=device %run %t maps_work
// RUN: env GANTRY_ALLOC=shared %run %t
// RUN: env GANTRY_ALLOC=Host %run %t
//
// Only a lone Intel GPU has shared memory with atomics, which can then stand in for device memory.
// DEFINE: %{lacking} = env ZE_AFFINITY_MASK=0 GANTRY_PLUGINS=%build/test/plugin-wrapper.so \
// DEFINE:   WRAPPER_PLUGIN=%build/lib/gantry/plugin-%plugin.so WRAPPER_MODE=no-device-memory
// RUN: %{lacking} %run %t
// RUN: %{lacking} GANTRY_ALLOC=device %run %t 2>&1 | FileCheck %s --check-prefix=LACKS
// LACKS: GANTRY_ALLOC: device 0 ({{.*}}) has no device memory, so the default is used

#include "api.h"

static void list(void) {
  for (int device = 0; device < omp_get_num_devices(); device++) {
    int number = -1;
#pragma omp target device(device) map(from : number)
    number = omp_is_initial_device() ? -1 : 1;
    gantry_device_properties properties;
    EXPECT(number == 1 && gantry_device_get_properties(device, &properties) == GANTRY_SUCCESS);
    printf("%s ", properties.plugin);
  }
  puts("");
}

static void maps_work(void) {
  for (long count = 10; count < 1000000; count *= 200) {
    int* values = malloc(count * sizeof(int));
    count_from(1, values, count);
    int added = 0;
#pragma omp target teams distribute parallel for map(values[0 : count], added) num_teams(2)
    for (long i = 0; i < count; i += count / 10) {
      values[i] = -values[i];
#pragma omp atomic
      added++;
    }
    EXPECT_EQ(added, 10);
    EXPECT_EACH(i, count, values[i], i % (count / 10) == 0 ? -1 - i : 1 + i);
    free(values);
  }
}

// With device memory, a GPU's address would fault here.
static void the_host_reaches_mapped_data(void) {
  int value = 1;
#pragma omp target data map(to : value)
  {
#pragma omp target map(value)
    value = 2;
    EXPECT(*(int*)device_address(&value) == 2 && value == 1);
  }
}

int main(int argc, char** argv) {
  CASE(list);
  CASE(maps_work);
  CASE(the_host_reaches_mapped_data);
  return finish();
}
