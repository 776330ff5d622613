#include "support/system/shared_library.h"

#include <dlfcn.h>

namespace gantry {

Result<SharedLibrary> SharedLibrary::open(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    return Status(GANTRY_ERROR_UNAVAILABLE, dlerror());
  }
  return SharedLibrary(name, handle);
}

void* SharedLibrary::find(const char* symbol) const {
  return dlsym(handle_, symbol);
}

Status SharedLibrary::missing(const char* symbol) const {
  return error(GANTRY_ERROR_UNSUPPORTED, "{} has no function {}; it may be too old", name_, symbol);
}

}  // namespace gantry
