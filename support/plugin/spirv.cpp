#include "support/plugin/spirv.h"

#include "support/log.h"
#include "support/text.h"

namespace gantry::spirv {

// Drivers accept more than they claim, so a missing feature only lowers the score. If the build
// then fails, its error names it.
uint32_t match_score(const Program& program, const Support& device) {
  if (device.version == Version()) {
    return 0;
  }
  return program.missing_from(device).empty() ? 3 : 2;
}

Status report_build(const Status& built, const Program& program, const Support& device,
                    std::string_view flags, std::string_view build_log) {
  build_log = trim(build_log.substr(0, build_log.find('\0')));
  if (built.ok() && !program.is_native) {
    log(GANTRY_LOG_DEBUG, "built a module with the flags {}", in_quotes(flags));
  }
  if (built.ok() && !build_log.empty()) {
    log(GANTRY_LOG_INFO, "a module's build log follows\n{}", build_log);
  }
  if (built.ok() || built.is(GANTRY_ERROR_OUT_OF_MEMORY) || built.is(GANTRY_ERROR_DEVICE_LOST)) {
    return built.clone();
  }
  std::string message(built.message());
  if (const std::string lacking = program.missing_from(device); !lacking.empty()) {
    message += fmt::format("; the image uses {}, which this device lacks", lacking);
  }
  message += fmt::format("; the flags were {}", in_quotes(flags));
  if (!build_log.empty()) {
    message += fmt::format("; the build log follows\n{}", build_log);
  }
  return {GANTRY_ERROR_INVALID_IMAGE, message};
}

Status check_shared_memory(const gantry_launch& launch, std::string_view kernel_name,
                           const gantry_kernel_attributes& kernel, uint64_t device_bytes) {
  const uint64_t bytes = uint64_t{kernel.static_shared_bytes} + launch.dynamic_shared_bytes;
  if (bytes > device_bytes) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "kernel {} needs {} bytes of shared local memory, and the device has {}",
                 kernel_name, bytes, device_bytes);
  }
  return {};
}

}  // namespace gantry::spirv
