#include "compiler/driver/link/spill_report.h"

#include <charconv>
#include <cstdio>

#include "support/images/amdgpu/code_object.h"
#include "support/names.h"
#include "support/text.h"

namespace gantry::cc {
namespace {

struct Frame {
  uint32_t bytes = 0;
  uint32_t spill_bytes = 0;
};

// As in "    864 bytes stack frame, 40 bytes spill stores, 40 bytes spill loads".
std::optional<Frame> read_frame(std::string_view line) {
  Frame frame;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the count is checked.
  const int read = std::sscanf(std::string(line).c_str(), " %u bytes stack frame, %u bytes spill",
                               &frame.bytes, &frame.spill_bytes);
  return read == 2 ? std::optional(frame) : std::nullopt;
}

// Empty if the line lacks `words`.
std::string_view after(std::string_view line, std::string_view words) {
  const size_t at = line.find(words);
  return at == std::string_view::npos ? "" : line.substr(at + words.size());
}

}  // namespace

SpillReport SpillReport::from_ptxas(std::string_view messages, bool is_whole_program) {
  SpillReport report;
  std::string kernel;
  std::string function;
  for (const std::string_view line : split(messages, '\n')) {
    if (const auto entry = after(line, "Compiling entry function '"); !entry.empty()) {
      kernel = entry.substr(0, entry.find('\''));
    } else if (const auto name = after(line, "Function properties for "); !name.empty()) {
      function = trim(name);
    } else if (const auto used = after(line, ": Used "); !used.empty()) {
      std::from_chars(used.begin(), used.end(), report.registers[kernel]);
    } else if (const std::optional<Frame> frame = read_frame(line)) {
      const bool is_kernels = function == kernel || (is_whole_program && !kernel.empty());
      if (is_kernels && (frame->bytes > 0 || frame->spill_bytes > 0)) {
        report.kernels[kernel] += frame->spill_bytes;
      } else if (frame->spill_bytes > 0) {
        report.functions[function] = frame->spill_bytes;
      }
    }
  }
  return report;
}

SpillReport SpillReport::from_code_object(Bytes image) {
  SpillReport report;
  if (const Result<amdgpu::CodeObject> code = amdgpu::CodeObject::read(image); code.ok()) {
    for (const amdgpu::KernelMetadata& kernel : code->kernels) {
      if (kernel.private_bytes > 0) {
        report.kernels[kernel.name] = kernel.spill_bytes();
      }
    }
  }
  return report;
}

void SpillReport::warn(const LinkRequest& request) const {
  auto warn_of = [&](const std::string& subject, uint32_t bytes) {
    if (bytes >= kHeavySpillBytes) {
      fmt::print(stderr,
                 "gantry-link: warning: {} spills {} bytes of registers for each thread on {}; "
                 "smaller teams or fewer live values would help (see docs/tuning.md)\n",
                 subject, bytes, request.job.chip);
    }
  };
  for (const auto& [name, bytes] : kernels) {
    warn_of(name.starts_with(kRegionPrefix) ? describe_kernel(name) + ","
                                            : "kernel " + in_quotes(demangle(name)),
            bytes);
  }
  for (const auto& [name, bytes] : functions) {
    warn_of("function " + in_quotes(demangle(name)), bytes);
  }
}

std::string without_information(std::string_view ptxas_messages) {
  std::string rest;
  for (const std::string_view line : split(ptxas_messages, '\n')) {
    if (!line.empty() && !line.starts_with("ptxas info") && !read_frame(line)) {
      rest.append(line).push_back('\n');
    }
  }
  return rest;
}

}  // namespace gantry::cc
