// Hashes, and contents that show whether they were damaged on their way through a file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gantry::sim::ze {

// 128 bits, as 32 hexadecimal digits.
std::string digest(std::string_view bytes);

std::string seal(std::string_view contents);
// The contents, unless something was changed, added or lost.
std::optional<std::string_view> unseal(std::string_view sealed);

}  // namespace gantry::sim::ze
