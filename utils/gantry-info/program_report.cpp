#include "utils/gantry-info/program_report.h"

#include "plugins-nextgen/common/modules/module.h"
#include "support/file.h"
#include "support/images/image_names.h"
#include "support/log.h"
#include "support/names.h"
#include "support/text.h"
#include "utils/gantry-info/embedded_images.h"

namespace gantry {
namespace {

// What the compilers and the device runtimes add for their own use.
bool is_internal(std::string_view name) {
  return name.starts_with("__") || name.starts_with("amdgcn.") || name.starts_with("nvptx$") ||
         name.starts_with('$') || name.starts_with('.');
}

bool is_programs_kernel(std::string_view name, ImageFormat format) {
  return name.starts_with(kRegionPrefix) || (format != ImageFormat::kCpu && !is_internal(name));
}

Result<FiguresByKernel> ask_device(Platform& platform, Device& device, Bytes image,
                                   FiguresByKernel kernels) {
  GANTRY_TRY(device.open());
  GANTRY_ASSIGN(std::unique_ptr<Module> module, Module::load(device, image, platform.count()));
  for (auto& [name, figures] : kernels) {
    GANTRY_ASSIGN(const Kernel* kernel, module->kernel(name));
    const gantry_kernel_attributes& attributes = kernel->traits.attributes;
    const uint32_t threads = default_threads(kernel->traits);
    GANTRY_ASSIGN(const uint32_t blocks, kernel_occupancy(device.handle(), *kernel, threads, 0));
    figures = {
        .registers = attributes.registers,
        .private_bytes = attributes.private_bytes,
        .static_shared_bytes = attributes.static_shared_bytes,
        .max_dynamic_shared_bytes =
            max_dynamic_shared_bytes(device.handle().info(), kernel->traits),
        .max_threads = attributes.max_threads_per_block,
        .blocks_per_unit = blocks,
        .usual_threads = threads,
    };
  }
  return kernels;
}

Result<ImageReport> examine_image(Bytes image, Platform& platform) {
  GANTRY_ASSIGN(ImageIdentity identity, identify_image(image));
  GANTRY_ASSIGN(ImageNames names, ImageNames::read(image));
  GANTRY_ASSIGN(FiguresByKernel figures, read_figures(image, identity));
  ImageReport report = {identity.architecture, image.size(), platform.first_device_for(image)};
  for (const std::string& name : names.kernels) {
    if (is_programs_kernel(name, identity.format)) {
      report.kernels[name] = figures[name];
    }
  }
  std::ranges::remove_copy_if(names.variables, std::back_inserter(report.variables), is_internal);

  // Loading a CPU's image would run its constructors, and there is no driver to ask.
  if (!report.device || identity.format == ImageFormat::kCpu) {
    return report;
  }
  Device& device = platform.device(*report.device);
  Result<FiguresByKernel> asked = ask_device(platform, device, image, report.kernels);
  if (asked.ok()) {
    report.kernels = std::move(*asked);
  } else {
    log(GANTRY_LOG_WARN, "{}: {}", device.handle().describe(), asked.status().message());
  }
  return report;
}

Result<std::vector<ImageReport>> examine_file(Bytes file, Platform& platform) {
  GANTRY_ASSIGN(const EmbeddedImages images, find_images(file));
  platform.add_devices_for(images.all, 0);
  std::vector<ImageReport> reports;
  for (Bytes image : images.all) {
    GANTRY_ASSIGN(reports.emplace_back(), examine_image(image, platform));
  }
  return reports;
}

}  // namespace

Result<std::vector<ImageReport>> examine_program(const std::string& path, Platform& platform) {
  GANTRY_ASSIGN(std::vector<std::byte> file, read_file(path, kLargestProgram));
  Result<std::vector<ImageReport>> reports = examine_file(file, platform);
  GANTRY_TRY(reports.status().within(in_quotes(path)));
  return reports;
}

}  // namespace gantry
