// gantry.h: symbols.
#include "runtime/api/call.h"
#include "runtime/objects/symbol.h"
#include "support/names.h"
#include "support/text.h"

namespace gantry {
namespace {

// Runs `use(symbol, device address)`, and names the variable in a failure.
template <class Use>
Status with_symbol(gantry_symbol_handle handle, bool gives_address, Use use) {
  GANTRY_ASSIGN(auto symbol, find_handle<Symbol>(handle.id));
  Status status = symbol->device.handle().health();
  if (status.ok()) {
    status =
        symbol->access(gives_address, [&](uintptr_t address) { return use(*symbol, address); });
  }
  if (status.ok()) {
    return {};
  }
  return on_device(&symbol->device, status.within(in_quotes(demangle(symbol->name))));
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
    Device& device = symbol.device;
    void* const place = as_pointer(address + offset);
    return writes ? device.upload(place, host, bytes) : device.download(host, place, bytes);
  });
}

}  // namespace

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
