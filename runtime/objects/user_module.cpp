#include "runtime/objects/user_module.h"

#include "runtime/objects/device_list.h"
#include "runtime/objects/symbol.h"
#include "support/images/image_format.h"
#include "support/names.h"
#include "support/settings.h"
#include "support/text.h"

namespace gantry {
namespace {

class ModuleSymbol : public Symbol {
 public:
  ModuleSymbol(std::shared_ptr<UserModule> module, Device& on, const std::string& linker_name,
               DeviceVariable variable, bool constant)
      : Symbol(on, linker_name, variable.bytes, constant),
        module_(std::move(module)),
        address_(as_address(variable.address)) {}

  Status access(bool /*gives_address*/, const std::function<Status(uintptr_t)>& use) override {
    GANTRY_ASSIGN(const UserModule::Use loaded, module_->use());
    return use(address_);
  }

 private:
  const std::shared_ptr<UserModule> module_;
  const uintptr_t address_;
};

void keep_first_failure(Status& first, Status next) {
  if (first.ok()) {
    first = std::move(next);
  }
}

Result<std::vector<UserModule::Image>> unpack(Bytes given) {
  GANTRY_ASSIGN(compiler::Bundle bundle, compiler::read_as_bundle(given));
  std::vector<UserModule::Image> images;
  for (compiler::Compilation& each : bundle.compilations) {
    const Bytes bytes = compiler::bytes_of(each.image);
    GANTRY_ASSIGN(ImageNames names, ImageNames::read(bytes));
    images.push_back({{bytes.begin(), bytes.end()}, std::move(names), std::move(each.manifest)});
  }
  return images;
}

std::vector<Bytes> bytes_of(const std::vector<UserModule::Image>& images) {
  std::vector<Bytes> all(images.size());
  std::ranges::transform(images, all.begin(), &UserModule::Image::bytes);
  return all;
}

std::optional<std::vector<gantry_parameter>> parameters_of(const compiler::Manifest& manifest,
                                                           std::string_view kernel) {
  const auto listed = manifest.parameters_of(kernel);
  if (!listed) {
    return std::nullopt;
  }
  std::vector<gantry_parameter> parameters;
  for (const auto [offset, bytes] : *listed) {
    parameters.push_back({offset, bytes});
  }
  return parameters;
}

// Only the image's own names reach a plugin, which might take a variable for a kernel, or find a
// function of the C library. Where the image gives none, the plugin decides.
Result<std::string> linker_name(const UserModule::Image& image, const char* noun,
                                const std::string& written, const std::vector<std::string>& names) {
  const compiler::NamedSymbol* named = image.manifest.find(written);
  const std::string& wanted = named != nullptr ? named->linker_name : written;
  if (image.names.kernels.empty() || std::ranges::binary_search(names, wanted)) {
    return wanted;
  }
  auto found = std::ranges::find_if(
      names, [&](const std::string& name) { return is_spelling_of(wanted, name); });
  if (found != names.end()) {
    return *found;
  }
  std::vector<std::string> suggested = names;
  for (const auto& [expression, linked] : image.manifest.names) {
    std::ranges::replace(suggested, linked, expression);
  }
  return error(GANTRY_ERROR_NOT_FOUND, "the module has no {} {}; {}", noun, in_quotes(written),
               suggest_names(written, suggested));
}

}  // namespace

Result<std::shared_ptr<UserModule>> UserModule::load(Bytes given) {
  GANTRY_ASSIGN(std::vector<Image> images, unpack(given));
  GANTRY_TRY(DeviceList::get().add_devices_for_module(bytes_of(images)));
  auto module = std::make_shared<UserModule>(std::move(images));
  if (!settings().is_on(Setting::kLazyLoad)) {
    if (Status built = module->build_everywhere(); !built.ok()) {
      std::ignore = module->unload();
      return built;
    }
  }
  return module;
}

Status UserModule::build_everywhere() {
  DeviceList& devices = DeviceList::get();
  for (int number = 0; number < devices.count(); ++number) {
    if (Device& device = devices.device(number); best_image_for(device) != nullptr) {
      GANTRY_TRY(on_device(&device, device.open()));
      GANTRY_TRY(on_device(&device, build_on(device).take_status()));
    }
  }
  return {};
}

Result<UserModule::Use> UserModule::use() {
  // Asked before the lock too, or a stream of new users could keep `unload` waiting for ever.
  if (!unloading_) {
    Use lock(users_);
    if (!unloading_) {
      return lock;
    }
  }
  return Status(GANTRY_ERROR_INVALID_HANDLE, "the module has been unloaded");
}

const UserModule::Image* UserModule::best_image_for(const Device& device) const {
  auto score = [&](const Image& image) { return device.handle().match(image.bytes); };
  const Image& best = *std::ranges::max_element(images_, {}, score);
  return score(best) > 0 ? &best : nullptr;
}

Result<UserModule::Build*> UserModule::build_on(Device& device) {
  std::unique_lock finding(mutex_);
  auto found = builds_.find(device.handle().number());
  if (found == builds_.end()) {
    const Image* image = best_image_for(device);
    if (image == nullptr) {
      GANTRY_ASSIGN(const std::string built_for, name_architectures(bytes_of(images_)));
      return error(GANTRY_ERROR_INVALID_IMAGE, "the module is for {}, and the device is {}",
                   built_for, device.handle().info().architecture);
    }
    found = builds_.try_emplace(device.handle().number(), device, *image).first;
  }
  Build& build = found->second;
  finding.unlock();

  GANTRY_TRY(build.loaded.load("the module cannot be built", [](Module& module) {
    return module.run_phase(GANTRY_MODULE_CONSTRUCT);
  }));
  return &build;
}

Result<uint64_t> UserModule::find_kernel(Device& device, const std::string& name) {
  GANTRY_ASSIGN(const Use in_use, use());
  GANTRY_ASSIGN(Build * build, build_on(device));
  GANTRY_ASSIGN(std::string linked,
                linker_name(build->image, "kernel", name, build->image.names.kernels));
  const compiler::Manifest& manifest = build->image.manifest;
  GANTRY_ASSIGN(const Kernel* kernel, build->loaded.module().kernel(linked));
  std::scoped_lock lock(build->mutex);
  if (!build->kernels.contains(linked)) {
    auto user = std::make_shared<UserKernel>(UserKernel{shared_from_this(), device, *kernel,
                                                        manifest.indirect_parameters_of(linked),
                                                        parameters_of(manifest, linked)});
    uint32_t& threads = user->kernel.traits.attributes.max_threads_per_block;
    threads = std::min(threads, manifest.most_threads(linked));
    build->kernels[linked] = add_handle(std::move(user));
  }
  return build->kernels[linked];
}

Result<uint64_t> UserModule::find_symbol(Device& device, const std::string& name) {
  GANTRY_ASSIGN(const Use in_use, use());
  GANTRY_ASSIGN(Build * build, build_on(device));
  GANTRY_ASSIGN(std::string linked,
                linker_name(build->image, "variable", name, build->image.names.variables));
  std::scoped_lock lock(build->mutex);
  if (!build->symbols.contains(linked)) {
    GANTRY_ASSIGN(DeviceVariable variable, build->loaded.module().variable(linked.c_str()));
    build->symbols[linked] = add_handle<Symbol>(std::make_shared<ModuleSymbol>(
        shared_from_this(), device, linked, variable,
        std::ranges::binary_search(build->image.names.read_only, linked)));
  }
  return build->symbols[linked];
}

void UserModule::note_launch(const std::shared_ptr<UserStream>& stream) {
  std::scoped_lock lock(mutex_);
  if (auto known = launches_.find(stream); known != launches_.end()) [[likely]] {
    known->second = stream->end();
  } else {
    launches_.emplace(stream, stream->end());
    std::erase_if(launches_, [](const auto& each) { return each.first.expired(); });
  }
}

Status UserModule::wait_for_launches() {
  Status first;
  for (const auto& [weak, point] : launches_) {
    if (const std::shared_ptr<UserStream> stream = weak.lock()) {
      keep_first_failure(first, on_device(&stream->device(), stream->reach(point)));
    }
  }
  return first;
}

Status UserModule::unload() {
  unloading_ = true;
  std::scoped_lock no_users(users_);
  Status first = wait_for_launches();
  for (auto& [number, build] : builds_) {
    for (const auto& [name, id] : build.kernels) {
      std::ignore = release_handle<UserKernel>(id);
    }
    for (const auto& [name, id] : build.symbols) {
      std::ignore = release_handle<Symbol>(id);
    }
    keep_first_failure(first, on_device(&build.loaded.device(), build.loaded.run_destructors()));
  }
  builds_.clear();
  return first;
}

}  // namespace gantry
