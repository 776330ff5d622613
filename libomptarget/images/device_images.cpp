#include "libomptarget/images/device_images.h"

#include "runtime/process/host_objects.h"
#include "support/log.h"

namespace gantry {
namespace {

void warn_of(const Status& failure, const DeviceHandle& device) {
  if (!failure.ok()) {
    log(GANTRY_LOG_WARN, "{}: {}", device.describe(), failure.message());
  }
}

}  // namespace

bool DeviceImages::add(const std::shared_ptr<const Program>& program) {
  const DeviceHandle& device = environment_.device().handle();
  const uint32_t needed = program->needed_features();
  if (device.is_lost() || (device.info().features & needed) != needed) {
    return false;
  }
  Bytes chosen;
  uint32_t best = 0;
  for (Bytes bytes : program->images) {
    if (uint32_t score = device.match(bytes); score > best) {
      best = score;
      chosen = bytes;
    }
  }
  if (best == 0) {
    return false;
  }
  if (program->requires_unified_memory()) {
    environment_.use_host_memory();
  }
  auto image = std::make_shared<Image>(program, environment_.device(), chosen);
  std::scoped_lock lock(mutex_);
  image->serial = images_added_++;
  for (const auto& [key, name] : program->kernels) {
    by_kernel_.emplace(key, image);
  }
  for (const Program::Variable& variable : program->variables) {
    definitions_.emplace(DefinitionRank::of(*image, variable),
                         Definition{variable.host.begin, image});
  }
  update_unloaded(*program);
  images_.push_back(std::move(image));
  ever_matched_ = true;
  return true;
}

std::shared_ptr<DeviceImages::Image> DeviceImages::image_of(const Program& program) {
  std::scoped_lock lock(mutex_);
  auto found =
      std::ranges::find(images_, &program, [](const auto& image) { return image->program.get(); });
  return found != images_.end() ? *found : nullptr;
}

DeviceImages::DefinitionRank DeviceImages::DefinitionRank::of(const Image& image,
                                                              const Program::Variable& variable) {
  return {variable.host.end, !image.program->extent.contains(variable.host), image.serial};
}

void DeviceImages::update_unloaded(const Program& program) {
  for (const Program::Variable& variable : program.variables) {
    const uintptr_t end = variable.host.end;
    auto first = definitions_.lower_bound({end, false, 0});
    if (first != definitions_.end() && first->first.variable_end == end &&
        !first->second.image->has_its_variables_mapped) {
      unloaded_.insert_or_assign(end, first->second);
    } else {
      unloaded_.erase(end);
    }
  }
  unloaded_begin_ = unloaded_.empty() ? 0 : unloaded_.begin()->second.variable_begin;
  unloaded_end_ = unloaded_.empty() ? 0 : unloaded_.rbegin()->first;
}

std::shared_ptr<DeviceImages::Image> DeviceImages::find_unloaded(AddressRange range) {
  if (!range.overlaps({unloaded_begin_, unloaded_end_})) {
    return nullptr;
  }
  std::scoped_lock lock(mutex_);
  auto next = unloaded_.upper_bound(range.begin);
  return next != unloaded_.end() && next->second.variable_begin < range.end ? next->second.image
                                                                            : nullptr;
}

Status DeviceImages::load_variables(AddressRange range) {
  while (const std::shared_ptr<Image> image = find_unloaded(range)) {
    GANTRY_TRY(load(*image));
  }
  return {};
}

Status DeviceImages::load_variables_of(const MapItems& items) {
  Status outcome;
  items.any_range([&](AddressRange range) {
    outcome = load_variables(range);
    return !outcome.ok();
  });
  return outcome;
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
    GANTRY_TRY(image->loaded.module().kernel(name).take_status());
  }
  return {};
}

void DeviceImages::run_destructors(const Program& program) {
  const DeviceHandle& device = environment_.device().handle();
  if (device.is_lost()) {
    return;
  }
  if (const std::shared_ptr<Image> image = image_of(program)) {
    warn_of(image->loaded.run_destructors(), device);
  }
}

Status DeviceImages::remove(const Program& program) {
  run_destructors(program);
  const DeviceHandle& device = environment_.device().handle();
  const std::shared_ptr<Image> image = device.is_lost() ? nullptr : image_of(program);
  if (image == nullptr) {
    return {};
  }
  {
    std::scoped_lock lock(mutex_);
    for (const Program::Variable& variable : program.variables) {
      definitions_.erase(DefinitionRank::of(*image, variable));
    }
    update_unloaded(program);
  }
  Status outcome;
  if (image->loaded.is_loaded()) {
    // A variable that another image has too lives on there.
    for (const Program::Variable& variable : program.variables) {
      warn_of(load_variables(variable.host), device);
    }
    outcome = variables_.remove(image->variables);
  }
  std::scoped_lock lock(mutex_);
  for (const auto& [key, name] : program.kernels) {
    auto [first, last] = by_kernel_.equal_range(key);
    by_kernel_.erase(
        std::find_if(first, last, [&](const auto& each) { return each.second == image; }));
  }
  std::erase(images_, image);
  ++generation_;
  return outcome;
}

Result<std::optional<ReadyKernel>> DeviceImages::kernel(const void* key) {
  std::shared_ptr<Image> image;
  {
    std::scoped_lock lock(mutex_);
    // The loader binds a key that several objects define to the oldest of them.
    for (auto [next, last] = by_kernel_.equal_range(key); next != last; ++next) {
      image = image == nullptr || next->second->serial < image->serial ? next->second : image;
    }
  }
  if (image == nullptr) {
    return std::optional<ReadyKernel>();
  }
  GANTRY_TRY(load(*image));
  GANTRY_ASSIGN(const Kernel* kernel,
                image->loaded.module().kernel(image->program->kernels.at(key)));
  return std::optional(ReadyKernel{kernel, &image->variables});
}

Status DeviceImages::load(Image& image) {
  GANTRY_TRY(image.loaded.load("its image cannot be loaded",
                               [&](Module& module) { return start(image, module); }));
  std::scoped_lock lock(mutex_);
  if (!std::exchange(image.has_its_variables_mapped, true)) {
    update_unloaded(*image.program);
  }
  return {};
}

Status DeviceImages::start(Image& image, Module& module) {
  GANTRY_TRY(locate_variables(image, module));
  GANTRY_TRY(module.run_phase(GANTRY_MODULE_CONSTRUCT));
  GANTRY_TRY(locate_indirect_functions(image, module));
  return variables_.add(image.variables);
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
    image.variables.copies.push_back({variable.host, as_address(found->address),
                                      variable.name.c_str(),
                                      find_host_object(variable.host.begin).address_is_constant});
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
    image.variables.copies.push_back({AddressRange::of(host, 1), device, name.c_str(), true});
  }
  return {};
}

}  // namespace gantry
