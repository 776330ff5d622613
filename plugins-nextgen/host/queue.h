// A CPU device's queue. Work is done before the call that submits it returns, except for a kernel
// that has to run on another thread: the next submission waits for that.
//
// Calls on one queue never overlap.
#pragma once

#include <ffi.h>

#include <vector>

#include "gantry/plugin.h"
#include "plugins-nextgen/host/grid.h"
#include "plugins-nextgen/host/initial_thread.h"
#include "plugins-nextgen/host/loaded_image.h"
#include "plugins-nextgen/host/region_stack.h"

// Exactly one of the three members is set.
struct gantry_kernel {
  void (*function)();                      // called once, as a target region is
  const gantry::host::GridKernel* grid;    // called for each block
  const gantry::host::LoadedImage* image;  // whose destructors are to run
};

struct gantry_queue {
  gantry_ticket submitted = 0;

  // The last launch. The next often has the same signature.
  gantry_ticket launched = 0;
  gantry_kernel kernel{};
  std::vector<uintptr_t> arguments;
  std::vector<void*> argument_addresses;
  std::vector<ffi_type*> argument_types;
  ffi_cif signature{.abi = FFI_DEFAULT_ABI};
  gantry::host::Grid grid;
  gantry::Status fault;  // read only while the thread is idle

  gantry::host::RegionStack stack;
  gantry::host::InitialThread thread;
};

namespace gantry::host {

// The table's slots of the same names.
Status queue_create(gantry_device* device, uint32_t queue_flags, gantry_queue** queue);
Status queue_mark(gantry_queue* queue, uint32_t flags, gantry_ticket* ticket);
Status queue_poll(gantry_queue* queue, gantry_ticket* completed);
Status queue_wait(gantry_queue* queue, gantry_ticket ticket, uint64_t timeout_nanoseconds,
                  gantry_ticket* completed);
Status launch(gantry_queue* queue, const gantry_launch* launch, uint32_t flags,
              gantry_ticket* ticket);
Status copy(gantry_queue* queue, const gantry_copy* copy, uint32_t flags, gantry_ticket* ticket);
Status copy_rect(gantry_queue* queue, const gantry_copy_rect* copy, uint32_t flags,
                 gantry_ticket* ticket);
Status fill(gantry_queue* queue, void* address, uint8_t value, size_t bytes, uint32_t flags,
            gantry_ticket* ticket);

}  // namespace gantry::host
