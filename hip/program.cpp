#include "hip/program.h"

#include <cstring>

namespace gantry::hip {
namespace {

void unload_module(std::atomic<uint64_t>& module) {
  if (const uint64_t id = module.exchange(0)) {
    gantry_module_unload({id});
  }
}

// Keeps the first of several threads' modules.
uint64_t keep_first(std::atomic<uint64_t>& place, gantry_module_handle module) {
  uint64_t kept = 0;
  if (place.compare_exchange_strong(kept, module.id)) {
    return module.id;
  }
  gantry_module_unload(module);
  return kept;
}

hipError_t explain(gantry_error_code code) {
  if (code != GANTRY_ERROR_INVALID_IMAGE && code != GANTRY_ERROR_FAILED) {
    return as_hip(code);
  }
  if (static constinit std::atomic_flag has_told; !has_told.test_and_set()) {
    print_error(gantry_last_error());
  }
  return code == GANTRY_ERROR_INVALID_IMAGE ? hipErrorNoBinaryForGpu : hipErrorInvalidImage;
}

}  // namespace

// One that cannot be measured is from a later Gantry, and its header is enough for a load to say
// so.
std::string_view Program::bundle() const {
  constexpr size_t kHeaderBytes = 16;
  if (size_t measured = kHeaderBytes; bytes_ == 0) {
    gantry_image_get_size(bundle_, &measured);
    bytes_ = measured;
  }
  return {static_cast<const char*>(bundle_), bytes_};
}

bool Program::mentions(std::string_view name) const {
  return memmem(bundle_, bundle().size(), name.data(), name.size()) != nullptr;
}

gantry_error_code Program::load(gantry_module_handle& module) const {
  return gantry_module_load(bundle_, bundle().size(), &module);
}

void Program::number_devices() {
  if (gantry_module_handle module{}; load(module) == GANTRY_SUCCESS) {
    keep_first(spare_, module);
  }
}

hipError_t Program::module_on(int device, gantry_module_handle& module) {
  module.id = modules_[device];
  if (module.id == 0) {
    module.id = spare_.exchange(0);
    HIP_TRY(module.id == 0 ? explain(load(module)) : hipSuccess);
    module.id = keep_first(modules_[device], module);
  }
  return hipSuccess;
}

hipError_t Program::find_kernel(int device, const std::string& name, gantry_kernel_handle& kernel) {
  gantry_module_handle module{};
  HIP_TRY(module_on(device, module));
  const gantry_error_code code = gantry_module_get_kernel(module, device, name.c_str(), &kernel);
  // The source may have hidden it from the device's pass.
  if (code == GANTRY_ERROR_NOT_FOUND) {
    print_error(gantry_last_error());
    return hipErrorInvalidDeviceFunction;
  }
  return explain(code);
}

hipError_t Program::find_symbol(int device, const std::string& name, gantry_symbol_handle& symbol) {
  gantry_module_handle module{};
  HIP_TRY(module_on(device, module));
  const gantry_error_code code = gantry_module_get_symbol(module, device, name.c_str(), &symbol);
  return code == GANTRY_ERROR_NOT_FOUND ? hipErrorInvalidSymbol : explain(code);
}

void Program::unload(int device) {
  is_joined_[device] = false;
  unload_module(modules_[device]);
}

Program::~Program() {
  unload_module(spare_);
  for (int device = 0; device < kMostDevices; ++device) {
    unload(device);
  }
}

}  // namespace gantry::hip
