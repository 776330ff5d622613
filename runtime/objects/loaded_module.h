// An image on one device. Every image is loaded through one of these, whichever front end has it:
// when it is first needed, and once however many threads ask.
//
// Any thread may call anything here. Destroying it unloads the image, whose bytes outlast it.
#pragma once

#include <functional>

#include "plugins-nextgen/common/modules/module.h"

namespace gantry {

class LoadedModule {
 public:
  // Runs the image's constructors, with whatever its owner must do before and after them.
  using Start = std::function<Status(Module&)>;

  LoadedModule(Device& device, Bytes image) : device_(device), image_(image) {}
  ~LoadedModule();

  Device& device() const { return device_; }

  // The device is open. After a failure it can be tried again. `refusal` begins the message if the
  // device does not take the image.
  Status load(std::string_view refusal, const Start& start);
  bool is_loaded() const { return is_loaded_; }
  // Once it is loaded.
  Module& module() const { return *module_; }

  // Does nothing after the first time, or if it is not loaded. The image stays.
  Status run_destructors();

 private:
  Status install(std::unique_ptr<Module>& module, const Start& start);

  Device& device_;
  const Bytes image_;
  std::mutex loading_;     // only saves work, so a thread with the loader's lock goes past it
  std::mutex installing_;  // held while the first module to be loaded is started
  std::unique_ptr<Module> module_;
  std::atomic<bool> is_loaded_ = false;
  std::atomic<bool> has_run_destructors_ = false;
};

}  // namespace gantry
