// Small operations on text, for settings and messages.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gantry {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
// Keeps empty parts, so there is always at least one.
std::vector<std::string_view> split(std::string_view text, char separator);

template <class Parts>
std::string join(const Parts& parts, std::string_view separator) {
  std::string text;
  std::string_view before;
  for (const auto& part : parts) {
    text.append(before).append(part);
    before = separator;
  }
  return text;
}

template <class Choices = std::initializer_list<std::string_view>>
bool is_one_of(std::string_view text, const Choices& choices) {
  return std::ranges::find(choices, text) != std::end(choices);
}

// In single quotes, with control characters escaped, so that it cannot pass for a line of ours.
// Named `quoted`, it would lose to std::quoted wherever the argument is a std::string.
std::string in_quotes(std::string_view text);
// As a JSON string, with its quotes. A byte that is no part of valid UTF-8 becomes U+FFFD.
std::string json_string(std::string_view text);
// "512 bytes", "1.5 MiB".
std::string format_size(uint64_t bytes);
size_t edit_distance(std::string_view a, std::string_view b);

}  // namespace gantry
