// Which devices OpenCL gets, in which order, and what is said of those that it does not.
// RUN: %cc %s -o %t && %cc --offload-arch=host %s -o %t.both
// DEFINE: %{any} = env -u GANTRY_PLUGINS GANTRY_HOST_DEVICES=1
// DEFINE: %{as} = OPENCL_LAYERS=%build/test/opencl-disguise.so DISGUISE
//
// Its CPU is the last resort, after our own.
// RUN: %{any} %run %t | grep -x 'opencl '
// RUN: %{any} %run %t.both | grep -x 'host '
// RUN: %{any} GANTRY_DEVICE_TYPE=cpu %run %t.both | grep -x 'host opencl '
// RUN: %{any} CHIP_BE=opencl %run %t.both | grep -x 'opencl '
//
// Anything else comes first.
// RUN: %{any} %{as}=gpu %run %t.both | grep -x 'opencl '
// RUN: %{any} %{as}=accelerator GANTRY_DEVICE_TYPE=all %run %t.both | grep -x 'opencl host '
// RUN: %{any} %{as}=accelerator CHIP_DEVICE_TYPE=accel %run %t.both | grep -x 'opencl '
// RUN: %{any} %{as}=gpu GANTRY_DEVICE_TYPE=accel not --crash %run %t.both 2>&1 | grep 'TYPE leaves out'
//
// A card that Level Zero reaches is Level Zero's. PoCL gives no UUID.
// DEFINE: %{card} = gantry-sim level_zero --devices 1 --
// RUN: %{any} GANTRY_PLUGINS=level_zero %{card} gantry-info | sed -n 's/^ *uid *//p' | tr -d '\n-' \
// RUN:   | fold -w2 | tac -s $'\n' -b | tr -d '\n' > %t.uuid
// RUN: %if opencl-intel %{ %{any} %{as}=gpu %{card} %run %t | grep -x 'level_zero opencl ' %}
// RUN: %if opencl-intel %{ %{any} %{as}=gpu,uuid=$(cat %t.uuid) %{card} %run %t | grep -x 'level_zero ' %}
// RUN: %if opencl-intel %{ %{any} %{as}=gpu,uuid=$(cat %t.uuid) GANTRY_PLUGINS=opencl,level_zero \
// RUN:   %{card} %run %t | grep -x 'opencl ' %}
//
// DEFINE: %{check} = gantry-info --check > %t.check || true; grep 'note .*plugin opencl: .* is left out' %t.check | grep
// RUN: %{any} %{as}=no-spirv %{check} 'its driver does not take SPIR-V'
// RUN: %{any} %{as}=no-generic %{check} 'does not take generic pointers'
// RUN: %{any} %{as}=no-variables %{check} 'does not take variables in a module'
// RUN: %{any} GANTRY_OPENCL_ALLOC= %{as}=coarse %{check} 'no memory that the host and a running kernel can share'
// RUN: %{any} GANTRY_OPENCL_ALLOC= CHIP_OCL_USE_ALLOC_STRATEGY=IntelUSM %{as}=coarse %{check} 'asks for usm, and it has only svm'
// RUN: mkdir -p %t.empty && %{any} OCL_ICD_VENDORS=%t.empty gantry-info --check > %t.check || true
// RUN: grep 'note .*plugin opencl: the OpenCL loader found no driver' %t.check

#include "api.h"

int main(void) {
  int is_host = 1;
#pragma omp target map(from : is_host)
  is_host = omp_is_initial_device();
  for (int device = 0; device < omp_get_num_devices(); device++) {
    gantry_device_properties properties;
    is_host |= gantry_device_get_properties(device, &properties) != GANTRY_SUCCESS;
    printf("%s ", properties.plugin);
  }
  puts("");
  return is_host;
}
