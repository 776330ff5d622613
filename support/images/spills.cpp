#include "support/images/spills.h"

#include <fmt/core.h>

#include <charconv>

#include "support/text.h"

namespace gantry {
namespace {

// The trailer is a NUL, a line "BYTES NAME" for each kernel, and this.
constexpr std::string_view kEnd = "gantry-spills-1\n";

}  // namespace

std::string spills_trailer(const SpillsByKernel& spills) {
  std::string text(1, '\0');
  for (const auto& [name, bytes] : spills) {
    text += fmt::format("{} {}\n", bytes, name);
  }
  return text.append(kEnd);
}

SpillsByKernel read_spills_trailer(Bytes image) {
  const std::string_view text = as_text(image);
  SpillsByKernel spills;
  if (!text.ends_with(kEnd)) {
    return spills;
  }
  for (const std::string_view line : split(text.substr(text.rfind('\0') + 1), '\n')) {
    uint32_t bytes = 0;
    const auto [end, failure] = std::from_chars(line.data(), line.data() + line.size(), bytes);
    if (const std::string_view rest = line.substr(end - line.data());
        failure == std::errc() && rest.starts_with(' ')) {
      spills.emplace(rest.substr(1), bytes);
    }
  }
  return spills;
}

}  // namespace gantry
