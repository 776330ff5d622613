// What the headers that also serve an ordinary compiler need, in place of the prelude.
#pragma once

#if defined(__HIP__) || defined(__CUDA__)
#define __GANTRY_HOST_DEVICE __attribute__((host, device, always_inline, nodebug)) inline
#elif defined(__cplusplus)
#define __GANTRY_HOST_DEVICE inline
#else
#define __GANTRY_HOST_DEVICE static __inline__
#endif
