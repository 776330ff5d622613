#include "plugins-nextgen/opencl/process.h"

#include <csignal>

#include "support/system/loaded_object.h"

namespace gantry::opencl {
namespace {

int only_tell_action(int number, const struct sigaction* /*wanted*/, struct sigaction* present) {
  return sigaction(number, nullptr, present);
}

}  // namespace

// A failure here leaves the driver as every other program finds it.
void keep_driver_out_of_process(const Hardware& device) {
  if (device.kind != Hardware::kIntelCpu) {
    return;
  }
  const std::optional<LoadedObject> library = LoadedObject::containing(
      reinterpret_cast<uintptr_t>(device.driver->extensions.clGetDeviceGlobalVariablePointerINTEL));
  if (!library) {
    return;
  }
  // Its destructor function waits for all that is on its queues: for ever, if Ctrl-C has
  // interrupted an endless kernel, or in the child of a fork. Then it frees memory that Gantry
  // still reads.
  std::ignore = library->drop_finalizers();
  // Its compiler would put LLVM's handlers for a dozen signals in the place of the program's.
  library->for_each_import([&](std::string_view name, uintptr_t slot) {
    if (name == "sigaction") {
      std::ignore = library->write(slot, reinterpret_cast<uintptr_t>(only_tell_action));
    }
  });
}

}  // namespace gantry::opencl
