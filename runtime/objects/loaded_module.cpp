#include "runtime/objects/loaded_module.h"

#include "runtime/objects/device_list.h"
#include "runtime/observers/activity.h"
#include "support/system/loader.h"

namespace gantry {
namespace {

Operation on_image(Operation::Kind kind, Bytes image, const Device& device) {
  return {kind, "", {nullptr, as_address(image.data())}, {&device.handle()}, image.size()};
}

}  // namespace

LoadedModule::~LoadedModule() {
  if (is_loaded_) {
    const Operation unloading = on_image(Operation::Kind::kUnloadImage, image_, device_);
    std::ignore = observe({"unloading an image"}, unloading, [&](Operation* /*observed*/) {
      module_.reset();
      return Status();
    });
  }
}

Status LoadedModule::load(std::string_view refusal, const Start& start) {
  const std::unique_lock one_at_a_time = lock_unless_in_loader(loading_);
  if (is_loaded_) {
    return {};
  }
  const Operation loading = on_image(Operation::Kind::kLoadImage, image_, device_);
  return observe({"loading an image"}, loading, [&](Operation* /*observed*/) -> Status {
    Result<std::unique_ptr<Module>> module =
        Module::load(device_, image_, DeviceList::get().platform().count());
    GANTRY_TRY(module.status().within(refusal));
    return install(*module, start);
  });
}

// If another thread has got there first, the caller keeps its module, and unloads it without the
// lock.
Status LoadedModule::install(std::unique_ptr<Module>& module, const Start& start) {
  std::scoped_lock lock(installing_);
  if (!is_loaded_) {
    GANTRY_TRY(start(*module));
    module_ = std::move(module);
    is_loaded_ = true;
  }
  return {};
}

Status LoadedModule::run_destructors() {
  return is_loaded_ && !has_run_destructors_.exchange(true)
             ? module_->run_phase(GANTRY_MODULE_DESTRUCT)
             : Status();
}

}  // namespace gantry
