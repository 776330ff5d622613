#include "libomptarget/images/address_record.h"

#include "compiler/client/image_symbols.h"

namespace gantry {

Result<std::optional<DeviceVariable>> find_optional(const Module& module, const std::string& name) {
  Result<DeviceVariable> variable = module.variable(name.c_str());
  if (variable.status().is(GANTRY_ERROR_NOT_FOUND)) {
    return std::optional<DeviceVariable>();
  }
  GANTRY_TRY(variable.take_status());
  return std::optional(*variable);
}

Result<std::vector<uintptr_t>> download_words(Device& device, const DeviceVariable& variable) {
  std::vector<uintptr_t> words(variable.bytes / sizeof(uintptr_t));
  if (words.empty()) {
    return Status(GANTRY_ERROR_INVALID_IMAGE, "a table of addresses in the image is damaged");
  }
  GANTRY_TRY(device.download(words.data(), variable.address, words.size() * sizeof(uintptr_t)));
  return words;
}

Result<std::optional<DeviceVariable>> find_address_record(const Module& module,
                                                          const std::string& entry) {
  return find_optional(module, std::string(compiler::kAddressRecord) + entry);
}

Status redirect(Device& device, const DeviceVariable& record, uintptr_t address, size_t bytes) {
  GANTRY_ASSIGN(const std::vector<uintptr_t> words, download_words(device, record));
  const uintptr_t former = words.front();
  for (const uintptr_t place : std::span(words).subspan(1)) {
    uintptr_t pointer = 0;
    GANTRY_TRY(device.download(&pointer, as_pointer(place), sizeof pointer));
    if (pointer - former <= bytes) {
      pointer += address - former;
      GANTRY_TRY(device.upload(as_pointer(place), &pointer, sizeof pointer));
    }
  }
  return device.upload(record.address, &address, sizeof address);
}

}  // namespace gantry
