#include "runtime/process/host_objects.h"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <span>

namespace gantry {

HostObject find_host_object(uintptr_t address) {
  struct Search {
    uintptr_t address;
    bool first = true;
    HostObject found{};
  } search = {address};

  auto visit = [](dl_phdr_info* info, size_t, void* argument) {
    auto& state = *static_cast<Search*>(argument);
    HostObject object = {.extent = {UINTPTR_MAX, 0}, .is_executable = state.first};
    state.first = false;
    for (const ElfW(Phdr) & header : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
      const auto segment = AddressRange::of(info->dlpi_addr + header.p_vaddr, header.p_memsz);
      const bool loaded = header.p_type == PT_LOAD;
      if (loaded) {
        object.extent.begin = std::min(object.extent.begin, segment.begin);
        object.extent.end = std::max(object.extent.end, segment.end);
      }
      if (header.p_type == PT_GNU_RELRO || (loaded && (header.p_flags & PF_W) == 0)) {
        object.address_is_constant |= segment.contains(state.address);
      }
    }
    if (!object.extent.contains(state.address)) {
      return 0;
    }
    state.found = object;
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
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
