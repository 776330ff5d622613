// The part of DeviceImages that lets a kernel call the `indirect` functions of any image.
#include "libomptarget/images/device_images.h"
#include "support/text.h"

namespace gantry {
namespace {

bool has_entry(const Program& program, std::string_view name) {
  return program.indirect_functions.contains(std::string(name)) ||
         std::ranges::any_of(program.kernels,
                             [&](const auto& each) { return each.second == name; });
}

}  // namespace

Status DeviceImages::locate_indirect_functions(Image& image, const Module& module, Copies& copies) {
  Device& device = environment_.device();
  callees_.remove(&image);
  for (const auto& [name, host] : image.program->indirect_functions) {
    GANTRY_ASSIGN(const auto pointer, find_optional(module, name));
    if (!pointer) {
      continue;
    }
    GANTRY_ASSIGN(const std::vector<uintptr_t> own, download_words(device, *pointer));
    callees_.add(&image, host, own.front());
    GANTRY_ASSIGN(const auto record, find_address_record(module, name));
    if (record) {
      GANTRY_TRY(redirect(device, *record, host, 0));
    } else if (std::ranges::count(copies, AddressRange::of(host, 1), &Copies::value_type::host) ==
               0) {
      // Such an image translates nothing. As a constant of one byte, the function is at least
      // translated where a region names the pointer.
      copies.push_back({AddressRange::of(host, 1), own.front(), name.c_str(), true});
    }
  }
  for (const Program::Variable& table : image.program->indirect_tables) {
    GANTRY_ASSIGN(const auto room,
                  find_optional(module, std::string(compiler::kHostTable) + table.name));
    const uint64_t bounds[] = {table.host.begin, table.host.bytes()};
    GANTRY_TRY(room ? device.upload(room->address, bounds, sizeof bounds) : Status());
  }
  return {};
}

Status DeviceImages::read_links(Image& image, const Module& module) {
  Device& device = environment_.device();
  GANTRY_ASSIGN(const auto mark, find_optional(module, compiler::kHasDestructors));
  image.has_destructors = mark.has_value();
  GANTRY_ASSIGN(const auto exports, find_optional(module, compiler::kExports));
  image.exports = exports.value_or(DeviceVariable());
  GANTRY_ASSIGN(const auto list, find_optional(module, compiler::kImportList));
  if (list) {
    image.import_list.resize(list->bytes);
    GANTRY_TRY(device.download(image.import_list.data(), list->address, list->bytes));
  }
  GANTRY_ASSIGN(const auto room, find_optional(module, compiler::kResolver));
  image.calls_any_image = room.has_value();
  const compiler::Resolver resolver = callees_.resolver();
  return room ? device.upload(room->address, &resolver, sizeof resolver) : Status();
}

std::vector<std::shared_ptr<DeviceImages::Image>> DeviceImages::all_images() {
  std::scoped_lock lock(mutex_);
  return images_;
}

// Null if the library is absent, or is no longer the one that was linked. A call of one of its
// functions then ends the kernel, which is better than running code that has since been changed.
Result<std::shared_ptr<DeviceImages::Image>> DeviceImages::find_library(std::string_view identity,
                                                                        std::string_view entry) {
  for (const std::shared_ptr<Image>& library : all_images()) {
    if (!has_entry(*library->program, entry)) {
      continue;
    }
    GANTRY_TRY(load(*library));
    if (library->exports.bytes != 0) {
      GANTRY_ASSIGN(const auto words, download_words(environment_.device(), library->exports));
      if (fmt::format("{:x}", words.front()) == identity) {
        return library;
      }
    }
  }
  return std::shared_ptr<Image>();
}

Status DeviceImages::import(Image& image, Image& library, std::string_view identity) {
  Device& device = environment_.device();
  const std::string name = fmt::format("{}{}", compiler::kImported, identity);
  GANTRY_ASSIGN(const DeviceVariable room, image.loaded.module().variable(name.c_str()));
  if (room.bytes != library.exports.bytes) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "{} does not fit the library's exports", name);
  }
  // A variable that the host knows may have to move, so the importer becomes one of its followers.
  Copies copies;
  {
    const DataEnvironment::Access access = environment_.lock();
    GANTRY_ASSIGN(const auto words, download_words(device, library.exports));
    GANTRY_TRY(device.upload(room.address, words.data(), room.bytes));
    for (DeclaredVariables::Copy copy : library.variables.copies) {
      const auto word = std::ranges::find(words, copy.device);
      if (word != words.end() && copy.own != 0 && copy.can_follow()) {
        copy.record = {static_cast<uintptr_t*>(room.address) + (word - words.begin()),
                       sizeof *word};
        copy.own = 0;
        copies.push_back(copy);
      }
    }
  }
  image.imported.push_back(library.shared_from_this());
  return variables_.add(image.variables, copies);
}

// It follows the loading of the image, since a library may in turn follow the image's variables.
Status DeviceImages::link(Image& image) {
  if (image.calls_any_image) {
    for (const std::shared_ptr<Image>& other : all_images()) {
      GANTRY_TRY(other->program->indirect_functions.empty() ? Status() : load(*other));
    }
  }
  if (std::scoped_lock lock(image.linking); image.is_linked) {
    return {};
  }
  // Loading may call the dynamic linker, so the lock is not held for it.
  std::map<std::string_view, std::shared_ptr<Image>> libraries;
  for (const std::string_view line : split(image.import_list, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() == 2 && !libraries.contains(words[0])) {
      GANTRY_ASSIGN(libraries[words[0]], find_library(words[0], words[1]));
    }
  }
  std::scoped_lock lock(image.linking);
  for (const auto& [identity, library] : libraries) {
    if (library != nullptr && std::ranges::count(image.imported, library) == 0) {
      GANTRY_TRY(image.is_linked ? Status() : import(image, *library, identity));
    }
  }
  image.is_linked = true;
  return {};
}

// The executable's copy of a library's kernel can call the executable's functions too.
Result<std::shared_ptr<DeviceImages::Image>> DeviceImages::image_to_run(
    std::shared_ptr<Image> image, const std::string& kernel) {
  GANTRY_TRY(load(*image));
  GANTRY_TRY(link(*image));
  if (image->exports.bytes == 0) {
    return image;
  }
  for (const std::shared_ptr<Image>& other : all_images()) {
    if (other->program->is_executable) {
      GANTRY_TRY(load(*other));
      GANTRY_TRY(link(*other));
      std::scoped_lock lock(other->linking);
      if (std::ranges::count(other->imported, image) > 0 &&
          other->import_list.find(fmt::format(" {}\n", kernel)) != std::string::npos) {
        return other;
      }
    }
  }
  return image;
}

}  // namespace gantry
