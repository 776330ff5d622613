// Code that the program has loaded itself, and what has been built of it on each device.
//
// Any thread may call anything here. `unload` waits for the calls that are under way, and later
// ones fail.
#pragma once

#include <shared_mutex>

#include "compiler/client/compilation.h"
#include "runtime/objects/loaded_module.h"
#include "runtime/objects/user_stream.h"
#include "support/images/image_names.h"

namespace gantry {

class UserModule : public std::enable_shared_from_this<UserModule> {
 public:
  static constexpr HandleKind kHandleKind = {"module"};
  static constexpr size_t kMostBytes = 2 * kGiB;

  // While one is held, the module stays loaded.
  using Use = std::shared_lock<std::shared_mutex>;

  struct Image {
    std::vector<std::byte> bytes;
    ImageNames names;
    compiler::Manifest manifest;
  };

  // It may be an image, a saved compilation or a bundle. Any device that can run it gets a number,
  // as for a library's images.
  static Result<std::shared_ptr<UserModule>> load(Bytes given);
  explicit UserModule(std::vector<Image> images) : images_(std::move(images)) {}
  Status unload();

  Result<Use> use();
  // These give a handle, which is the same at every call. `device` is open.
  Result<uint64_t> find_kernel(Device& device, const std::string& name);
  Result<uint64_t> find_symbol(Device& device, const std::string& name);
  // Under a `Use`: one of its kernels has just been added to `stream`.
  void note_launch(const std::shared_ptr<UserStream>& stream);

 private:
  struct Build {
    Build(Device& device, const Image& best) : image(best), loaded(device, best.bytes) {}

    const Image& image;
    LoadedModule loaded;
    std::mutex mutex;  // guards the handles, which are kept by the linker's names
    std::map<std::string, uint64_t> kernels;
    std::map<std::string, uint64_t> symbols;
  };

  // Under a `Use`.
  Result<Build*> build_on(Device& device);
  // Null if the device can run none.
  const Image* best_image_for(const Device& device) const;
  Status build_everywhere();
  Status wait_for_launches();

  const std::vector<Image> images_;

  std::shared_mutex users_;
  std::atomic<bool> unloading_ = false;

  std::mutex mutex_;             // guards the two maps, but not a Build
  std::map<int, Build> builds_;  // by the device's number
  std::map<std::weak_ptr<UserStream>, UserStream::Point, std::owner_less<>> launches_;
};

// What a kernel's handle stands for. `kernel` may be used under a `Use` of the module.
struct UserKernel {
  static constexpr HandleKind kHandleKind = {"kernel"};

  std::shared_ptr<UserModule> module;
  Device& device;
  Kernel kernel;
  std::vector<compiler::IndirectParameter> indirect_parameters;
  std::optional<std::vector<gantry_parameter>> parameters;
};

}  // namespace gantry
