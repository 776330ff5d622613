// Which libomptarget a program would load, and whether each of its parts has a device to run on.
#include "support/file.h"
#include "support/text.h"
#include "utils/common/linked_libraries.h"
#include "utils/gantry-info/check.h"
#include "utils/gantry-info/embedded_images.h"

namespace gantry {
namespace {

Findings check_libraries(const std::string& program, const std::vector<LinkedLibrary>& libraries) {
  Findings findings;
  const auto runtime = std::ranges::find_if(libraries, &LinkedLibrary::is_libomptarget);
  const std::string cure = fmt::format("run `gantry-run {}`, or link with gantry-cc", program);
  if (runtime == libraries.end()) {
    findings.push_back(
        {Finding::kNote, "libomptarget",
         "the program is not linked against it, though it may open a library that is"});
  } else if (runtime->is_gantry()) {
    findings.push_back({Finding::kFine, "libomptarget", "Gantry's, at " + runtime->path});
  } else if (runtime->path.empty()) {
    findings.push_back(
        {Finding::kProblem, "libomptarget", runtime->name + " is not found; " + cure});
  } else {
    findings.push_back(
        {Finding::kProblem, "libomptarget",
         fmt::format("it would load {}, which is not Gantry's; {}", runtime->path, cure)});
  }
  for (const LinkedLibrary& library : libraries) {
    if (library.path.empty() && !library.is_libomptarget()) {
      findings.push_back({Finding::kProblem, library.name,
                          "not found; install it, or add its folder to LD_LIBRARY_PATH"});
    }
  }
  return findings;
}

std::string architectures_here(const Platform& platform) {
  std::vector<std::string> names;
  for (int number = 0; number < platform.count(); ++number) {
    const gantry_device_info& info = platform.device(number).handle().info();
    const std::string name = info.type == GANTRY_DEVICE_CPU ? "host" : info.architecture;
    if (std::ranges::count(names, name) == 0) {
      names.push_back(name);
    }
  }
  return names.empty() ? "native" : join(names, ",");
}

// Empty if the file holds no image.
std::optional<Finding> check_images(const std::string& path, Platform& platform) {
  const Result<std::vector<std::byte>> file = read_file(path, kLargestProgram);
  const Result<std::vector<Bytes>> images = file.ok() ? find_images(*file) : file.status().clone();
  if (!images.ok()) {
    if (file.ok() && images.status().is(GANTRY_ERROR_NOT_FOUND)) {
      return std::nullopt;
    }
    return Finding{Finding::kProblem, path, std::string(images.status().message())};
  }
  platform.add_devices_for(*images, 0);
  std::vector<std::string> held;
  for (Bytes image : *images) {
    const Result<ImageIdentity> identity = identify_image(image);
    held.push_back(identity.ok() ? identity->architecture : "nothing known");
    if (const std::optional<int> number = platform.first_device_for(image)) {
      return Finding{Finding::kFine, path,
                     fmt::format("its image for {} fits {}", held.back(),
                                 platform.device(*number).handle().describe())};
    }
  }
  return Finding{Finding::kProblem, path,
                 fmt::format("it is built for {}, which no device here runs; build it with "
                             "--offload-arch={}",
                             join(held, ", "), architectures_here(platform))};
}

}  // namespace

Findings check_program(const std::string& path, Platform& platform) {
  const Result<std::vector<LinkedLibrary>> libraries = linked_libraries(path);
  std::vector<std::string> parts = {path};
  Findings findings;
  if (libraries.ok()) {
    findings = check_libraries(path, *libraries);
    for (const LinkedLibrary& library : *libraries) {
      if (!library.path.empty()) {
        parts.push_back(library.path);
      }
    }
  }
  const size_t before = findings.size();
  for (const std::string& part : parts) {
    if (std::optional<Finding> finding = check_images(part, platform)) {
      findings.push_back(*finding);
    }
  }
  if (findings.size() == before) {
    findings.push_back({Finding::kProblem, path,
                        "neither it nor its libraries hold a device image; compile and link with "
                        "--offload-arch"});
  }
  return findings;
}

}  // namespace gantry
