// The registered programs that one device can run. Each is loaded when a kernel or a variable of it
// is first needed there.
//
// Any thread may call anything here. No lock but the image's own is held during a load, because a
// CPU image goes through the dynamic linker, whose lock is held by threads that register programs.
#pragma once

#include <memory>

#include "libomptarget/declared_variables.h"
#include "libomptarget/program.h"
#include "plugins-nextgen/common/module.h"
#include "plugins-nextgen/common/platform.h"

namespace gantry {

// Valid until `DeviceImages::generation` changes.
struct ReadyKernel {
  const Kernel* kernel;
  const DeclaredVariables::Owner* variables;
};

class DeviceImages {
 public:
  DeviceImages(const Platform& platform, DataEnvironment& environment)
      : platform_(platform), environment_(environment), variables_(environment) {}

  // False if the device can run none of the program's images.
  bool add(const std::shared_ptr<const Program>& program);
  // Runs the image's destructors and unloads it.
  void remove(const Program& program);
  // At exit: the image stays, for destructors and threads that still offload.
  void run_destructors(const Program& program);

  // If the device can run the program, opens it and makes every kernel ready.
  Status load_whole(const Program& program);
  // Oldest first.
  std::vector<std::shared_ptr<const Program>> programs();

  bool has_ever_matched() const { return ever_matched_.load(std::memory_order_relaxed); }
  uint64_t generation() const { return generation_.load(std::memory_order_acquire); }

  // Empty if no program that the device can run has that kernel.
  Result<std::optional<ReadyKernel>> kernel(const void* key);

  // Loads each image for whose program `uses_variable_of(program)` holds.
  template <class UsesVariableOf>
  Status load_variables(UsesVariableOf uses_variable_of) {
    while (dormant_.load(std::memory_order_acquire) > 0) {
      std::shared_ptr<Image> image = find([&](const Image& each) {
        return !each.loaded && !each.program->variables.empty() && uses_variable_of(*each.program);
      });
      if (image == nullptr) {
        break;
      }
      GANTRY_TRY(load(*image));
    }
    return {};
  }
  Status load_variables(AddressRange range) {
    return load_variables([&](const Program& program) { return program.has_variable_in(range); });
  }

 private:
  struct Image {
    std::shared_ptr<const Program> program;
    Bytes bytes;
    std::mutex loading;
    std::atomic<bool> loaded = false;
    std::atomic<bool> destructed = false;
    std::unique_ptr<Module> module;
    DeclaredVariables::Owner variables;
  };

  template <class Test>
  std::shared_ptr<Image> find(Test test) {
    std::scoped_lock lock(mutex_);
    auto found = std::ranges::find_if(images_, [&](const auto& image) { return test(*image); });
    return found == images_.end() ? nullptr : *found;
  }

  std::shared_ptr<Image> image_of(const Program& program);
  Status load(Image& image);
  Status load_locked(Image& image);
  Status locate_variables(Image& image, const Module& module);
  Status locate_indirect_functions(Image& image, const Module& module);

  const Platform& platform_;
  DataEnvironment& environment_;
  DeclaredVariables variables_;

  std::mutex mutex_;  // guards `images_`
  std::vector<std::shared_ptr<Image>> images_;
  std::atomic<size_t> dormant_ = 0;  // images that have variables and are not loaded
  std::atomic<uint64_t> generation_ = 0;
  std::atomic<bool> ever_matched_ = false;
};

}  // namespace gantry
