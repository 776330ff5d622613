#include "simulators/level_zero/program/binary.h"

#include <algorithm>
#include <filesystem>
#include <spirv/unified1/spirv.hpp>

#include "simulators/level_zero/program/translation.h"
#include "support/system/atomic_file.h"
#include "support/system/disk_cache.h"
#include "support/text.h"

namespace gantry::sim::ze {
namespace {

constexpr std::string_view kLargeBuffersOption = "-ze-opt-greater-than-4GB-buffer-required";
constexpr std::string_view kExportVariablesOption = "-ze-take-global-address";
constexpr std::string_view kEmulateDoubleOption = "-ze-fp64-gen-emu";

constexpr size_t kHeaderBytes = 20;

template <class... Args>
Status refusal(fmt::format_string<Args...> format, Args&&... arguments) {
  return error(GANTRY_ERROR_INVALID_IMAGE, format, std::forward<Args>(arguments)...)
      .within("error");
}

bool has_option(std::string_view options, std::string_view option) {
  return std::ranges::count(split(options, ' '), option) != 0;
}

Status check_double(std::string_view options, Target target) {
  const bool is_emulated = target.chip.can_emulate_double && target.generation.emulates_double() &&
                           has_option(options, kEmulateDoubleOption);
  return target.chip.has_double || is_emulated
             ? Status()
             : refusal("the module uses double precision, which {} lacks", target.chip.name);
}

Status save_if_asked(Bytes module) {
  const std::filesystem::path folder = kEnvironment.text(kSaveModulesVariable);
  if (folder.empty()) {
    return {};
  }
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(folder, reported_by_the_write);
  return replace_file(folder / fmt::format("{:016x}.spv", DiskCache::hash(module)[0]), {module},
                      0644);
}

Status check_spirv(Bytes module, std::string_view options, Target target) {
  auto word = [&](size_t offset) { return read_at<uint32_t>(module, offset).value_or(0); };
  if (module.size() < kHeaderBytes || word(0) != spv::MagicNumber) {
    return refusal("the input is not SPIR-V");
  }
  uint32_t major = word(4) >> 16;
  uint32_t minor = word(4) >> 8 & 0xff;
  uint32_t highest = target.generation.spirv_version;
  if (version(major, minor) > highest) {
    return refusal("the module is SPIR-V {}.{}, and this driver takes at most {}.{}", major, minor,
                   highest >> 16, highest & 0xffff);
  }
  bool is_inside_function = false;
  for (size_t offset = kHeaderBytes; offset < module.size() || is_inside_function;) {
    size_t bytes = (word(offset) >> 16) * sizeof(uint32_t);
    if (bytes == 0 || !slice(module, offset, bytes)) {
      return refusal("the module is cut off or damaged at byte {}", offset);
    }
    uint32_t opcode = word(offset) & 0xffff;
    if (opcode == spv::OpCapability && word(offset + 4) == spv::CapabilityFloat64) {
      GANTRY_TRY(check_double(options, target));
    }
    is_inside_function =
        opcode == spv::OpFunction || (is_inside_function && opcode != spv::OpFunctionEnd);
    offset += bytes;
  }
  return {};
}

// A native binary is this, then a heading, a digit for `large_buffers`, and the object.
std::string checksum(std::string_view rest) {
  DiskCache::Digest digest = DiskCache::hash(as_bytes(rest.data(), rest.size()));
  return {reinterpret_cast<const char*>(digest.data()), sizeof digest};
}

std::string heading(Target target) {
  return fmt::format("gantry-sim {} {} {}\n", target.chip.name, target.generation.name,
                     translator_identity());
}

}  // namespace

Result<Binary> Binary::build(std::string_view spirv, std::string_view options, Target target) {
  const Bytes module = as_bytes(spirv.data(), spirv.size());
  GANTRY_TRY(check_spirv(module, options, target));
  Binary binary;
  binary.large_buffers = has_option(options, kLargeBuffersOption);
  binary.exports_variables = has_option(options, kExportVariablesOption);
  GANTRY_ASSIGN(binary.object, translate(spirv));
  GANTRY_TRY(save_if_asked(module));
  return binary;
}

Result<Binary> Binary::from_native(std::string_view native, Target target) {
  std::string_view contents = native.substr(std::min(native.size(), sizeof(DiskCache::Digest)));
  if (!native.starts_with(checksum(contents))) {
    return refusal("the native binary is damaged");
  }
  std::string expected = heading(target);
  if (contents.size() <= expected.size() || !contents.starts_with(expected)) {
    return refusal("the native binary is for another device or driver");
  }
  return Binary{contents[expected.size()] == '1',
                std::string(contents.substr(expected.size() + 1))};
}

std::string Binary::to_native(Target target) const {
  std::string contents = heading(target) + (large_buffers ? '1' : '0') + object;
  return checksum(contents) + contents;
}

}  // namespace gantry::sim::ze
