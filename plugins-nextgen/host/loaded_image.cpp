#include "plugins-nextgen/host/loaded_image.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "plugins-nextgen/host/image_bindings.h"
#include "support/file.h"
#include "support/images/elf_file.h"
#include "support/plugin/exit_handlers.h"
#include "support/system/loaded_object.h"

namespace gantry::host {
namespace {

Status system_error(const char* call) {
  return error(errno == ENOMEM ? GANTRY_ERROR_OUT_OF_MEMORY : GANTRY_ERROR_FAILED, "{}: {}", call,
               std::strerror(errno));
}

constinit std::atomic<uint64_t> loaded_count = 0;

bool is_loaded(const std::string& path) {
  void* handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return handle != nullptr && dlclose(handle) == 0;
}

// The loader hands back an object that it already has under the same name, and descriptors are
// reused. So each load spells a number into the path, as a binary run of "/" and "./". The numbers
// are reused too, because the loader remembers for good each folder that $ORIGIN has stood for.
std::string unique_path(int descriptor) {
  // Not /proc/self, which a debugger would take for its own.
  std::string folder = fmt::format("/proc/{}/fd/", getpid());
  if (access(folder.c_str(), X_OK) != 0) {
    folder = "/proc/self/fd/";
  }
  for (uint64_t number = loaded_count;; ++number) {
    std::string path = folder;
    for (uint64_t bits = number; bits != 0; bits /= 2) {
      path += bits % 2 != 0 ? "./" : "/";
    }
    path += std::to_string(descriptor);
    if (!is_loaded(path)) {
      return path;
    }
  }
}

Result<void*> open_from_memory(Bytes contents) {
  const File file(memfd_create("gantry-image", MFD_CLOEXEC));
  if (file.get() < 0) {
    return system_error("memfd_create");
  }
  if (!file.transfer_all(contents, write)) {
    return system_error("write to a memory file");
  }
  void* handle = dlopen(unique_path(file.get()).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "dlopen: {}", dlerror());
  }
  return handle;
}

}  // namespace

Result<std::unique_ptr<LoadedImage>> LoadedImage::load(Bytes image, int32_t device_number) {
  GANTRY_ASSIGN(ElfFile elf, ElfFile::parse(image));
  GANTRY_ASSIGN(std::vector<ElfSymbol> symbols, elf.symbols(SHT_DYNSYM));
  std::vector<std::byte> copy(image.begin(), image.end());
  bind_imports(symbols, device_number, copy);
  GANTRY_ASSIGN(void* handle, open_from_memory(copy));

  std::unique_ptr<LoadedImage> loaded(new LoadedImage(handle));
  ++loaded_count;
  link_map* map = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  if (const auto object = LoadedObject::containing(as_address(map->l_ld))) {
    loaded->extent_ = object->extent();
  }
  for (const ElfSymbol& symbol : symbols) {
    if (symbol.entry.st_shndx != SHN_UNDEF) {
      loaded->symbols_.emplace(
          symbol.name, Symbol{as_pointer(map->l_addr + symbol.entry.st_value), symbol.entry.st_size,
                              ELF64_ST_TYPE(symbol.entry.st_info) == STT_FUNC});
    }
  }
  return loaded;
}

LoadedImage::~LoadedImage() {
  run_destructors();
  dlclose(handle_);
  --loaded_count;
}

LoadedImage::Symbol* LoadedImage::find(std::string_view name) {
  auto found = symbols_.find(name);
  return found == symbols_.end() ? nullptr : &found->second;
}

void LoadedImage::run_destructors() const {
  run_exit_handlers(extent_);
}

}  // namespace gantry::host
