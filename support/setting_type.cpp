#include "support/setting_type.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "support/bytes.h"
#include "support/text.h"

namespace gantry {
namespace {

std::optional<uint64_t> index_in(std::string_view list, std::string_view word) {
  std::vector<std::string_view> words = split(list, ',');
  auto found = std::ranges::find(words, word);
  if (found == words.end()) {
    return std::nullopt;
  }
  return found - words.begin();
}

// Reads a decimal or hexadecimal number from the front of `text`, and leaves the rest there.
std::optional<uint64_t> take_number(std::string_view& text) {
  if (text.starts_with('+')) {
    text.remove_prefix(1);
  }
  int base = 10;
  if (text.starts_with("0x")) {
    text.remove_prefix(2);
    base = 16;
  }
  uint64_t value = 0;
  auto [rest, failure] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (failure != std::errc()) {
    return std::nullopt;
  }
  text.remove_prefix(rest - text.data());
  return value;
}

std::optional<uint64_t> parse_number(std::string_view text) {
  std::optional<uint64_t> value = take_number(text);
  return text.empty() ? value : std::nullopt;
}

std::optional<uint64_t> parse_size(std::string_view text) {
  std::optional<uint64_t> count = take_number(text);
  std::string_view unit = trim(text);
  if (!count || unit.empty() || unit == "b") {
    return count;
  }
  size_t power = std::string_view("kmgt").find(unit.front());
  unit.remove_prefix(1);
  if (power == std::string_view::npos || !(unit.empty() || unit == "b" || unit == "ib")) {
    return std::nullopt;
  }
  uint64_t bytes = 0;
  if (__builtin_mul_overflow(*count, kKiB << (10 * power), &bytes)) {
    return std::nullopt;
  }
  return bytes;
}

std::optional<uint64_t> parse_switch(std::string_view text) {
  if (index_in("1,on,true,yes", text)) {
    return 1;
  }
  if (index_in("0,off,false,no", text)) {
    return 0;
  }
  return std::nullopt;
}

}  // namespace

std::optional<uint64_t> SettingType::parse(std::string_view text) const {
  const std::string word = to_lower(trim(text));
  std::optional<uint64_t> value;
  switch (kind) {
    case kText:
      return 0;
    case kSwitch:
      return parse_switch(word);
    case kChoice:
      return index_in(choices, word);
    case kMask:
      return word == "-1" ? UINT32_MAX : parse_number(word);
    case kNumber:
      value = parse_number(word);
      break;
    case kSize:
      value = parse_size(word);
      break;
  }
  return value && *value >= least && *value <= most ? value : std::nullopt;
}

std::string SettingType::describe() const {
  switch (kind) {
    case kSwitch:
      return "on or off";
    case kChoice:
      return "one of " + join(split(choices, ','), ", ");
    case kMask:
      return "a set of bits as a number, or -1 for all";
    case kNumber:
      return most >= INT32_MAX ? fmt::format("a number from {} up", least)
                               : fmt::format("a number from {} to {}", least, most);
    case kSize:
      return least <= 1 ? "a size such as 4096, 64K or 1G"
                        : fmt::format("a size of at least {}", format_size(least));
    case kText:
      break;
  }
  return "text";
}

}  // namespace gantry
