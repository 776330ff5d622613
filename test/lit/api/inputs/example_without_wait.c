// examples/interop, less the calls that make the second region wait for the native kernel. Taking
// its event is one of them: a host that finds the event complete has ordered the two.
#include <gantry/gantry.h>

#define gantry_event_from_native(device, native, event) gantry_device_record_event(device, event)
#define gantry_device_wait_event(device, event) GANTRY_SUCCESS

#include "../../../../examples/interop/main.c"
