// OpenCL's printf, which is C's with vectors, and without `*` and `%n`.
#include <algorithm>
#include <bit>
#include <cstdio>
#include <optional>
#include <span>

#include "simulators/common/options.h"
#include "simulators/level_zero/executor/imports.h"
#include "simulators/level_zero/executor/work_item.h"

namespace gantry::sim::ze {
namespace {

constexpr std::string_view kDigits = "0123456789";

std::string read_text(uint64_t address) {
  std::string text;
  while (char next = *static_cast<const char*>(WorkItem::running().reach(
             address + text.size(), 1, abi::Space::kGeneric, abi::Access::kRead))) {
    text += next;
  }
  return text;
}

std::string_view take_while(std::string_view& text, std::string_view characters) {
  std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

struct Conversion {
  std::string style = "%";  // with the flags, the width and the precision
  uint64_t elements = 1;
  unsigned bits = 32;
  char letter = '\0';
};

// Takes what follows a '%' off the front of `format`.
Conversion take_conversion(std::string_view& format) {
  Conversion conversion;
  conversion.style += take_while(format, "-+ #.0123456789");
  if (!take_while(format, "v").empty()) {
    conversion.elements = parse_number(take_while(format, kDigits)).value_or(1);
  }
  std::string_view length = take_while(format, "hlzjt");
  if (length == "h" || length == "hh") {
    conversion.bits = length == "h" ? 16 : 8;
  } else if (!length.empty() && length != "hl") {
    conversion.bits = 64;
  }
  if (!format.empty()) {
    conversion.letter = format.front();
    format.remove_prefix(1);
  }
  return conversion;
}

template <class T>
std::optional<std::string> print_as_c(const std::string& format, T value) {
  int length = std::snprintf(nullptr, 0, format.c_str(), value);
  if (length < 0 || static_cast<uint64_t>(length) > kPrintfBytes) {
    return std::nullopt;
  }
  std::string text(length, '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
  return text;
}

std::optional<std::string> print(const Conversion& conversion, uint64_t value) {
  char letter = conversion.letter;
  auto is_one_of = [&](std::string_view letters) { return letters.find(letter) != letters.npos; };
  unsigned spare_bits = 64 - conversion.bits;
  if (is_one_of("di")) {
    return print_as_c(conversion.style + "ld",
                      static_cast<int64_t>(value << spare_bits) >> spare_bits);
  }
  if (is_one_of("ouxX")) {
    return print_as_c(conversion.style + 'l' + letter, value << spare_bits >> spare_bits);
  }
  if (is_one_of("aAeEfFgG")) {
    return print_as_c(conversion.style + letter, std::bit_cast<double>(value));
  }
  switch (letter) {
    case 'c':
      return print_as_c(conversion.style + letter, static_cast<int>(value));
    case 'p':
      return print_as_c(conversion.style + letter, as_pointer(value));
    case 's':
      return print_as_c(conversion.style + letter, read_text(value).c_str());
    default:
      return std::nullopt;
  }
}

std::optional<std::string> expand(std::string_view format, std::span<const uint64_t> values) {
  std::string text;
  for (size_t percent = format.find('%'); percent != format.npos; percent = format.find('%')) {
    text += format.substr(0, percent);
    format.remove_prefix(percent + 1);
    Conversion conversion = take_conversion(format);
    if (conversion.letter == '%') {
      text += '%';
      continue;
    }
    for (uint64_t index = 0; index < conversion.elements; ++index) {
      std::optional<std::string> part =
          values.empty() ? std::nullopt : print(conversion, values[0]);
      if (!part) {
        return std::nullopt;
      }
      text += (index == 0 ? "" : ",") + *part;
      values = values.subspan(1);
    }
  }
  return text.append(format);
}

}  // namespace

int32_t device_printf(uint64_t format, const uint64_t* values, uint64_t count) {
  std::optional<std::string> text = expand(read_text(format), {values, count});
  std::string& printed = WorkItem::running().launch().printed();
  if (!text || printed.size() + text->size() > kPrintfBytes) {
    return -1;
  }
  printed += *text;
  return 0;
}

}  // namespace gantry::sim::ze
