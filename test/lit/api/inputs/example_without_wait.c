// examples/interop, less the call that makes the second region wait for the native kernel.
#include <gantry/gantry.h>

#define gantry_device_wait_event(device, event) GANTRY_SUCCESS

#include "../../../../examples/interop/main.c"
