// gantry.h: modules.
#include <elf.h>

#include "runtime/api/call.h"
#include "runtime/objects/user_module.h"
#include "support/file.h"
#include "support/text.h"

namespace gantry {
namespace {

Status load(Bytes image, gantry_module_handle* module) {
  GANTRY_TRY(require(module, "module"));
  GANTRY_ASSIGN(auto loaded, UserModule::load(image));
  module->id = add_handle(std::move(loaded));
  return {};
}

// Linkers put one of the two tables last.
size_t size_of_elf(const void* image) {
  Elf64_Ehdr header{};
  std::memcpy(&header, image, sizeof header);
  return std::max(header.e_shoff + size_t{header.e_shnum} * header.e_shentsize,
                  header.e_phoff + size_t{header.e_phnum} * header.e_phentsize);
}

Result<size_t> size_of(const void* image) {
  // Short text may end where memory does.
  auto starts_with = [&](std::string_view magic) {
    return std::strncmp(static_cast<const char*>(image), magic.data(), magic.size()) == 0;
  };
  const Bytes at_most = as_bytes(image, UserModule::kMostBytes);
  if (starts_with(compiler::Bundle::kFormat.magic)) {
    return compiler::measure<compiler::Bundle>(at_most);
  }
  if (starts_with(compiler::Compilation::kFormat.magic)) {
    return compiler::measure<compiler::Compilation>(at_most);
  }
  if (starts_with("\x03\x02\x23\x07")) {
    return Status(GANTRY_ERROR_UNSUPPORTED, "SPIR-V does not say how long it is");
  }
  return starts_with(ELFMAG) ? size_of_elf(image) : std::strlen(static_cast<const char*>(image));
}

template <class Find, class Handle>
Status look_up(gantry_module_handle module, int device, const char* name, Find find,
               Handle& result) {
  GANTRY_TRY(require(name, "name"));
  GANTRY_ASSIGN(auto found, find_handle<UserModule>(module.id));
  GANTRY_ASSIGN(Device * opened, open_device(device));
  Result<uint64_t> id = std::invoke(find, *found, *opened, name);
  GANTRY_TRY(on_device(opened, id.take_status()));
  result.id = *id;
  return {};
}

}  // namespace

GANTRY_EXPORT gantry_error_code gantry_module_load(const void* image, size_t bytes,
                                                   gantry_module_handle* module) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(image, "image"));
    if (bytes > UserModule::kMostBytes) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "the image has {}, and the limit is {}",
                   format_size(bytes), format_size(UserModule::kMostBytes));
    }
    return load(as_bytes(image, bytes), module);
  });
}

GANTRY_EXPORT gantry_error_code gantry_module_load_file(const char* path,
                                                        gantry_module_handle* module) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(path, "path"));
    GANTRY_ASSIGN(const std::vector<std::byte> image, read_file(path, UserModule::kMostBytes));
    return load(image, module).within(in_quotes(path));
  });
}

GANTRY_EXPORT gantry_error_code gantry_image_get_size(const void* image, size_t* bytes) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(image, "image"));
    GANTRY_TRY(require(bytes, "bytes"));
    GANTRY_ASSIGN(*bytes, size_of(image));
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_module_unload(gantry_module_handle module) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(UserStream::check_may_wait());
    GANTRY_ASSIGN(auto found, release_handle<UserModule>(module.id));
    return found->unload();
  });
}

GANTRY_EXPORT gantry_error_code gantry_module_get_kernel(gantry_module_handle module, int device,
                                                         const char* name,
                                                         gantry_kernel_handle* kernel) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(kernel, "kernel"));
    return look_up(module, device, name, &UserModule::find_kernel, *kernel);
  });
}

GANTRY_EXPORT gantry_error_code gantry_module_get_symbol(gantry_module_handle module, int device,
                                                         const char* name,
                                                         gantry_symbol_handle* symbol) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(symbol, "symbol"));
    return look_up(module, device, name, &UserModule::find_symbol, *symbol);
  });
}

}  // namespace gantry
