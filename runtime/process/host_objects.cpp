#include "runtime/process/host_objects.h"

#include <dlfcn.h>

#include <cstdlib>
#include <utility>

#include "support/system/loaded_object.h"

namespace gantry {

HostObject find_host_object(uintptr_t address) {
  HostObject found{};
  bool is_first = true;
  LoadedObject::any([&](const LoadedObject& object) {
    const bool is_program = std::exchange(is_first, false);
    const AddressRange extent = object.extent();
    if (extent.contains(address)) {
      found = {extent, is_program, object.is_constant(address)};
    }
    return extent.contains(address);
  });
  return found;
}

const std::string& library_folder() {
  static const auto* const kFolder = [] {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&library_folder), &self);
    char* resolved = realpath(self.dli_fname, nullptr);
    const std::string library = resolved != nullptr ? resolved : self.dli_fname;
    std::free(resolved);
    const size_t slash = library.rfind('/');
    return new std::string(slash != std::string::npos ? library.substr(0, slash) : ".");
  }();
  return *kFolder;
}

}  // namespace gantry
