// Which libomptarget a program would load, and whether each of its parts has a device to run on.
#include "plugins-nextgen/common/modules/image_advice.h"
#include "support/file.h"
#include "support/system/linked_libraries.h"
#include "support/text.h"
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

// The first device that runs the image, and has the features.
const DeviceHandle* find_fit(const Platform& platform, Bytes image, uint32_t features) {
  for (int number = 0; number < platform.count(); ++number) {
    const DeviceHandle& device = platform.device(number).handle();
    if (device.match(image) > 0 && (device.info().features & features) == features) {
      return &device;
    }
  }
  return nullptr;
}

// Empty if the file holds no image.
Findings check_images(const std::string& path, Platform& platform) {
  const Result<std::vector<std::byte>> file = read_file(path, kLargestProgram);
  const Result<EmbeddedImages> images = file.ok() ? find_images(*file) : file.status().clone();
  if (!images.ok()) {
    if (file.ok() && images.status().is(GANTRY_ERROR_NOT_FOUND)) {
      return {};
    }
    return {{Finding::kProblem, path, std::string(images.status().message())}};
  }
  const bool is_unified = requires_unified_memory(*file);
  const CodeNeeds needs = {images->all,
                           is_unified ? uint32_t{GANTRY_FEATURE_REACHES_HOST_MEMORY} : 0U};
  platform.add_devices_for(needs.images, needs.features);
  std::vector<std::string> held;
  for (Bytes image : images->all) {
    const Result<ImageIdentity> identity = identify_image(image);
    held.push_back(identity.ok() ? identity->architecture : "nothing known");
    if (const DeviceHandle* device = find_fit(platform, image, needs.features)) {
      Findings findings = {
          {Finding::kFine, path,
           fmt::format("its image for {} fits {}", held.back(), device->describe())}};
      if (const std::optional<IdleGpus> idle =
              find_idle_gpus(platform, needs, Numbered::kMayBeIdle)) {
        findings.push_back({Finding::kNote, path,
                            fmt::format("it leaves {} idle; {}", idle->description, idle->cure)});
      }
      return findings;
    }
  }
  const std::string cure = suggest_cure(platform, needs);
  return {{Finding::kProblem, path,
           fmt::format("it is built for {}{}, which no device here runs{}{}", join(held, ", "),
                       is_unified ? " with unified_shared_memory" : "", cure.empty() ? "" : "; ",
                       cure)}};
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
    const Findings found = check_images(part, platform);
    findings.insert(findings.end(), found.begin(), found.end());
  }
  if (findings.size() == before) {
    findings.push_back({Finding::kProblem, path,
                        "neither it nor its libraries hold a device image; compile and link with "
                        "--offload-arch"});
  }
  return findings;
}

}  // namespace gantry
