// gantry.h: modules.
#include "runtime/api/call.h"
#include "runtime/objects/user_module.h"
#include "support/file.h"
#include "support/text.h"

namespace gantry {
namespace {

Status load(std::vector<std::byte> image, gantry_module_handle* module) {
  GANTRY_TRY(require(module, "module"));
  GANTRY_ASSIGN(auto loaded, UserModule::load(std::move(image)));
  module->id = add_handle(std::move(loaded));
  return {};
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
    const Bytes given = as_bytes(image, bytes);
    return load({given.begin(), given.end()}, module);
  });
}

GANTRY_EXPORT gantry_error_code gantry_module_load_file(const char* path,
                                                        gantry_module_handle* module) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(path, "path"));
    GANTRY_ASSIGN(std::vector<std::byte> image, read_file(path, UserModule::kMostBytes));
    return load(std::move(image), module).within(in_quotes(path));
  });
}

GANTRY_EXPORT gantry_error_code gantry_module_unload(gantry_module_handle module) {
  return api_call(__func__, [&]() -> Status {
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
