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
  // It may have a library's kernels, or functions that other images' kernels will call.
  ++generation_;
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
  const std::shared_ptr<Image> image = image_of(program);
  if (image != nullptr && image->loaded.is_loaded()) {
    auto run = [&] { return image->loaded.run_destructors(); };
    warn_of(image->has_destructors ? variables_.with_own_copies(image->variables, run) : run(),
            device);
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
    callees_.remove(image.get());
    // An image that follows this one keeps it, and two may follow each other.
    image->variables.followed.clear();
    std::scoped_lock lock(image->linking);
    image->imported.clear();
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

// Of several objects that define the key, the loader has bound it to the one in which it lies.
std::shared_ptr<DeviceImages::Image> DeviceImages::image_with_kernel(const void* key) {
  auto rank = [&](const auto& each) {
    const Image& image = *each.second;
    return std::pair(!image.program->extent.contains(AddressRange::of(as_address(key), 1)),
                     image.serial);
  };
  std::scoped_lock lock(mutex_);
  const auto [first, last] = by_kernel_.equal_range(key);
  return first != last ? std::ranges::min_element(first, last, {}, rank)->second : nullptr;
}

Result<std::optional<ReadyKernel>> DeviceImages::kernel(const void* key) {
  const std::shared_ptr<Image> defining = image_with_kernel(key);
  if (defining == nullptr) {
    return std::optional<ReadyKernel>();
  }
  const std::string& name = defining->program->kernels.at(key);
  GANTRY_ASSIGN(const std::shared_ptr<Image> image, image_to_run(defining, name));
  GANTRY_ASSIGN(const Kernel* kernel, image->loaded.module().kernel(name));
  return std::optional(ReadyKernel{kernel, &image->variables});
}

void DeviceImages::load_image_at(const void* code) {
  for (const std::shared_ptr<Image>& image : all_images()) {
    if (image->program->extent.contains(as_address(code)) && !image->program->kernels.empty()) {
      std::ignore = load(*image);
    }
  }
}

Status DeviceImages::load(Image& image) {
  std::set<const Image*> begun;
  return load_after_leaders(image, begun);
}

// A variable stays in the image that is loaded first, so that is the one that is first in rank.
Status DeviceImages::load_after_leaders(Image& image, std::set<const Image*>& begun) {
  if (!image.loaded.is_loaded()) {
    begun.insert(&image);
    for (const Program::Variable& variable : image.program->variables) {
      const std::shared_ptr<Image> leader = find_unloaded(variable.host);
      if (leader != nullptr && !begun.contains(leader.get())) {
        GANTRY_TRY(load_after_leaders(*leader, begun));
      }
    }
  }
  GANTRY_TRY(image.loaded.load("its image cannot be loaded",
                               [&](Module& module) { return start(image, module); }));
  std::scoped_lock lock(mutex_);
  if (!std::exchange(image.has_its_variables_mapped, true)) {
    update_unloaded(*image.program);
  }
  return {};
}

Status DeviceImages::start(Image& image, Module& module) {
  Copies copies;
  GANTRY_TRY(locate_variables(image, module, copies));
  // They build the image's own copies. They also store the addresses in a SPIR-V module.
  GANTRY_TRY(module.run_phase(GANTRY_MODULE_CONSTRUCT));
  GANTRY_TRY(locate_indirect_functions(image, module, copies));
  GANTRY_TRY(read_links(image, module));
  return variables_.add(image.variables, copies);
}

Status DeviceImages::locate_variables(Image& image, const Module& module, Copies& copies) {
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
    GANTRY_ASSIGN(const auto record, find_address_record(module, variable.name));
    copies.push_back({.host = variable.host,
                      .device = as_address(found->address),
                      .symbol = variable.name.c_str(),
                      .is_constant = find_host_object(variable.host.begin).address_is_constant,
                      .record = record.value_or(DeviceVariable()),
                      .own = as_address(found->address),
                      .storage = image.weak_from_this()});
  }
  return {};
}

}  // namespace gantry
