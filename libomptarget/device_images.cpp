#include "libomptarget/device_images.h"

#include "libomptarget/observers/activity.h"
#include "support/log.h"

namespace gantry {
namespace {

void warn_of(const Status& failure, const DeviceHandle& device) {
  if (!failure.ok()) {
    log(GANTRY_LOG_WARN, "{}: {}", device.describe(), failure.message());
  }
}

Operation on_image(Operation::Kind kind, Bytes image, const DeviceHandle& device) {
  return {kind, nullptr, {nullptr, as_address(image.data())}, {&device}, image.size()};
}

}  // namespace

bool DeviceImages::add(const std::shared_ptr<const Program>& program) {
  const DeviceHandle& device = environment_.device().handle();
  const uint32_t needed = program->needed_features();
  if (device.is_lost() || (device.info().features & needed) != needed) {
    return false;
  }
  auto image = std::make_shared<Image>();
  image->program = program;
  uint32_t best = 0;
  for (Bytes bytes : program->images) {
    if (uint32_t score = device.match(bytes); score > best) {
      best = score;
      image->bytes = bytes;
    }
  }
  if (best == 0) {
    return false;
  }
  if (program->requires_unified_memory()) {
    environment_.use_host_memory();
  }
  std::scoped_lock lock(mutex_);
  images_.push_back(std::move(image));
  dormant_ += program->variables.empty() ? 0 : 1;
  ever_matched_ = true;
  return true;
}

std::shared_ptr<DeviceImages::Image> DeviceImages::image_of(const Program& program) {
  return find([&](const Image& each) { return each.program.get() == &program; });
}

std::vector<std::shared_ptr<const Program>> DeviceImages::programs() {
  std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<const Program>> programs(images_.size());
  std::ranges::transform(images_, programs.begin(), &Image::program);
  return programs;
}

Status DeviceImages::load_whole(const Program& program) {
  std::shared_ptr<Image> image = image_of(program);
  if (image == nullptr) {
    return {};
  }
  GANTRY_TRY(environment_.device().open());
  GANTRY_TRY(load(*image));
  for (const auto& [key, name] : program.kernels) {
    GANTRY_TRY(image->module->kernel(name).take_status());
  }
  return {};
}

void DeviceImages::run_destructors(const Program& program) {
  const DeviceHandle& device = environment_.device().handle();
  if (device.is_lost()) {
    return;
  }
  std::shared_ptr<Image> image = image_of(program);
  if (image != nullptr && image->loaded && !image->destructed.exchange(true)) {
    warn_of(image->module->run_phase(GANTRY_MODULE_DESTRUCT), device);
  }
}

void DeviceImages::remove(const Program& program) {
  run_destructors(program);
  const DeviceHandle& device = environment_.device().handle();
  if (device.is_lost()) {
    return;
  }
  std::shared_ptr<Image> image = image_of(program);
  if (image == nullptr) {
    return;
  }
  if (image->loaded) {
    const Operation unloading = on_image(Operation::Kind::kUnloadImage, image->bytes, device);
    auto work = [&](Operation* /*observed*/) { return variables_.remove(image->variables); };
    warn_of(observe({"unloading an image"}, unloading, work), device);
  } else if (!program.variables.empty()) {
    --dormant_;
  }
  std::scoped_lock lock(mutex_);
  std::erase(images_, image);
  ++generation_;
}

Result<std::optional<ReadyKernel>> DeviceImages::kernel(const void* key) {
  std::shared_ptr<Image> image =
      find([&](const Image& each) { return each.program->kernels.contains(key); });
  if (image == nullptr) {
    return std::optional<ReadyKernel>();
  }
  GANTRY_TRY(load(*image));
  GANTRY_ASSIGN(const Kernel* kernel, image->module->kernel(image->program->kernels.at(key)));
  return std::optional(ReadyKernel{kernel, &image->variables});
}

Status DeviceImages::load(Image& image) {
  std::scoped_lock lock(image.loading);
  if (image.loaded) {
    return {};
  }
  const Operation loading =
      on_image(Operation::Kind::kLoadImage, image.bytes, environment_.device().handle());
  return observe({"loading an image"}, loading,
                 [&](Operation* /*observed*/) { return load_locked(image); });
}

Status DeviceImages::load_locked(Image& image) {
  Result<std::unique_ptr<Module>> module =
      Module::load(environment_.device(), image.bytes, platform_.count());
  GANTRY_TRY(module.status().within("its image cannot be loaded"));
  GANTRY_TRY(locate_variables(image, **module));
  GANTRY_TRY((*module)->run_phase(GANTRY_MODULE_CONSTRUCT));
  GANTRY_TRY(locate_indirect_functions(image, **module));
  GANTRY_TRY(variables_.add(image.variables));
  image.module = std::move(*module);
  image.loaded = true;
  dormant_ -= image.program->variables.empty() ? 0 : 1;
  return {};
}

Status DeviceImages::locate_variables(Image& image, const Module& module) {
  image.variables.copies.clear();
  for (const Program::Variable& variable : image.program->variables) {
    Result<DeviceVariable> found = module.variable(variable.name.c_str());
    GANTRY_TRY(found.status().within("a declare target variable is missing from the image"));
    if (found->bytes < variable.host.bytes()) {
      return error(GANTRY_ERROR_INVALID_IMAGE, "{} has {} bytes on the host, but {} in the image",
                   variable.name, variable.host.bytes(), found->bytes);
    }
    // Under unified shared memory, each variable is only such a pointer to the host's own.
    if (image.program->requires_unified_memory() && variable.name.ends_with("_decl_tgt_ref_ptr")) {
      GANTRY_TRY(environment_.device().upload(found->address, as_pointer(variable.host.begin),
                                              variable.host.bytes()));
    }
    image.variables.copies.push_back(
        {variable.host, as_address(found->address), variable.name.c_str()});
  }
  return {};
}

// Each becomes a constant of one byte, so that a region's function pointer is translated as any
// other is. It follows the constructors, which is when a SPIR-V module stores its addresses.
Status DeviceImages::locate_indirect_functions(Image& image, const Module& module) {
  for (const auto& [host, name] : image.program->indirect_functions) {
    Result<DeviceVariable> pointer = module.variable(name.c_str());
    if (pointer.status().is(GANTRY_ERROR_NOT_FOUND)) {
      continue;
    }
    GANTRY_TRY(pointer.take_status());
    uintptr_t device = 0;
    GANTRY_TRY(environment_.device().download(&device, pointer->address, sizeof device));
    image.variables.copies.push_back({AddressRange::of(host, 1), device, name.c_str()});
  }
  return {};
}

}  // namespace gantry
