// The device code of one file, or of all the files of a link with -fgpu-rdc.
//
// Each device has a module of its own, so that it can be reset alone. Any thread may call anything
// here. No lock is held across a call of gantry.h, which may need the loader's: a library's
// constructor has that one when it registers. So threads may load at once, and the first wins.
#pragma once

#include <array>
#include <atomic>
#include <string>

#include "hip/call.h"

namespace gantry::hip {

class Program {
 public:
  // The bundle lasts as long as the program is registered, and only then is it loaded.
  explicit Program(const void* bundle) : bundle_(bundle) {}
  Program(const Program&) = delete;
  // Waits for its kernels, as `unload` does.
  ~Program();

  // Numbers the devices that can run it. A failure shows when it is used.
  void number_devices();
  // The first failure to run on a device is printed, since programs seldom check a launch.
  hipError_t find_kernel(int device, const std::string& name, gantry_kernel_handle& kernel);
  // hipErrorInvalidSymbol if no kernel uses it, so that the compiler has dropped it.
  hipError_t find_symbol(int device, const std::string& name, gantry_symbol_handle& symbol);
  // Whether its variables have been joined to those of other programs there.
  bool is_joined(int device) const { return is_joined_[device]; }
  void note_joined(int device) { is_joined_[device] = true; }

  void unload(int device);
  // Whether one of its images may have that name. It loads nothing.
  bool mentions(std::string_view name) const;

 private:
  std::string_view bundle() const;
  gantry_error_code load(gantry_module_handle& module) const;
  hipError_t module_on(int device, gantry_module_handle& module);

  const void* const bundle_;
  mutable std::atomic<size_t> bytes_ = 0;  // of the bundle, once it has been measured
  std::atomic<uint64_t> spare_ = 0;  // the module that numbered the devices, until one takes it
  std::array<std::atomic<uint64_t>, kMostDevices> modules_{};
  std::array<std::atomic<bool>, kMostDevices> is_joined_{};
};

}  // namespace gantry::hip
