// What the code that clang writes for <<<...>>> calls. gantry-hipcc has every pass read this.
#pragma once
#pragma clang system_header

#include "../hip_runtime_api.h"

extern "C" {
int __hipPushCallConfiguration(dim3 __blocks, dim3 __threads, size_t __shared_bytes = 0,
                               hipStream_t __stream = nullptr);
}

// Under -fgpu-rdc, this puts the file's bitcode in its object.
#ifdef __GANTRY_DEVICE_CODE__
__asm__(__GANTRY_DEVICE_CODE__);
#endif
