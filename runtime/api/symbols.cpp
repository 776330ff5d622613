// gantry.h: symbols.
#include "libomptarget/api/program_symbols.h"
#include "runtime/api/call.h"
#include "runtime/objects/symbol.h"
#include "support/names.h"
#include "support/text.h"

namespace gantry {
namespace {

template <class Key>
Status look_up(int device, Key key, gantry_symbol_handle* symbol) {
  GANTRY_TRY(require(symbol, "symbol"));
  GANTRY_ASSIGN(TargetDevice * target, open_device(device));
  Result<uint64_t> id = find_program_symbol(*target, key);
  GANTRY_TRY(on_device(target, id.take_status()));
  symbol->id = *id;
  return {};
}

// Runs `use(symbol, device address)`, and names the variable in a failure.
template <class Use>
Status with_symbol(gantry_symbol_handle handle, bool gives_address, Use use) {
  GANTRY_ASSIGN(auto symbol, find_handle<Symbol>(handle.id));
  Status status = symbol->target.device.handle().health();
  if (status.ok()) {
    status =
        symbol->access(gives_address, [&](uintptr_t address) { return use(*symbol, address); });
  }
  if (status.ok()) {
    return {};
  }
  return on_device(&symbol->target, status.within(in_quotes(demangle(symbol->name))));
}

Status copy(gantry_direction direction, gantry_symbol_handle handle, size_t offset, void* host,
            size_t bytes) {
  const bool writes = direction == GANTRY_HOST_TO_DEVICE;
  return with_symbol(handle, false, [&](const Symbol& symbol, uintptr_t address) -> Status {
    if (offset > symbol.bytes || bytes > symbol.bytes - offset) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT,
                   "{} bytes at offset {} go past its end: it has {} bytes", bytes, offset,
                   symbol.bytes);
    }
    if (writes && symbol.read_only) {
      return {GANTRY_ERROR_INVALID_ARGUMENT, "it is const, and cannot be written"};
    }
    if (bytes == 0) {
      return {};
    }
    GANTRY_TRY(require(host, writes ? "from" : "to"));
    Device& device = symbol.target.device;
    void* const place = as_pointer(address + offset);
    return writes ? device.upload(place, host, bytes) : device.download(host, place, bytes);
  });
}

}  // namespace

GANTRY_EXPORT gantry_error_code gantry_symbol_by_address(int device, const void* host,
                                                         gantry_symbol_handle* symbol) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(host, "host"));
    return look_up(device, as_address(host), symbol);
  });
}

GANTRY_EXPORT gantry_error_code gantry_symbol_by_name(int device, const char* name,
                                                      gantry_symbol_handle* symbol) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(name, "name"));
    return look_up(device, std::string_view(name), symbol);
  });
}

GANTRY_EXPORT gantry_error_code gantry_symbol_get(gantry_symbol_handle symbol, void** address,
                                                  size_t* bytes) {
  return api_call(__func__, [&] {
    return with_symbol(symbol, address != nullptr, [&](const Symbol& found, uintptr_t place) {
      if (address != nullptr) {
        *address = as_pointer(place);
      }
      if (bytes != nullptr) {
        *bytes = found.bytes;
      }
      return Status();
    });
  });
}

GANTRY_EXPORT gantry_error_code gantry_symbol_write(gantry_symbol_handle symbol, size_t offset,
                                                    const void* from, size_t bytes) {
  return api_call(__func__, [&] {
    return copy(GANTRY_HOST_TO_DEVICE, symbol, offset, const_cast<void*>(from), bytes);
  });
}

GANTRY_EXPORT gantry_error_code gantry_symbol_read(gantry_symbol_handle symbol, size_t offset,
                                                   void* to, size_t bytes) {
  return api_call(__func__, [&] { return copy(GANTRY_DEVICE_TO_HOST, symbol, offset, to, bytes); });
}

}  // namespace gantry
