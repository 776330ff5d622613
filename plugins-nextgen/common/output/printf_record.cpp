#include "plugins-nextgen/common/output/printf_record.h"

#include <algorithm>
#include <bit>
#include <cstdio>

#include "device/interface/printf_format.h"
#include "support/bytes.h"

namespace gantry {
namespace {

using device::Conversion;

// The most that a width, or the precision of a number, can ask for.
constexpr int32_t kLongestField = 1 << 16;

class RecordReader {
 public:
  explicit RecordReader(std::span<const uint64_t> words) : words_(words) {}

  uint64_t word() {
    std::span<const uint64_t> taken = take(1);
    return taken.empty() ? 0 : taken.front();
  }

  std::string string() {
    const uint64_t length = word();
    const std::string_view padded = as_text(std::as_bytes(take(divide_up(length, sizeof length))));
    return std::string(padded.substr(0, length));
  }

 private:
  std::span<const uint64_t> take(size_t count) {
    std::span<const uint64_t> taken = words_.first(std::min(count, words_.size()));
    words_ = words_.subspan(taken.size());
    return taken;
  }

  std::span<const uint64_t> words_;
};

// One conversion, rebuilt from its parts so that the C library reads exactly what we pass.
class Field {
 public:
  Field(const Conversion& conversion, RecordReader& reader)
      : pattern_("%" + std::string(conversion.flags, conversion.flags_end) + "*.*"),
        width_(conversion.width),
        precision_(conversion.precision) {
    if (conversion.width_is_argument) {
      width_ = static_cast<int32_t>(reader.word());
    }
    if (conversion.precision_is_argument) {
      precision_ = static_cast<int32_t>(reader.word());
    }
    width_ = std::clamp(width_, -kLongestField, kLongestField);
    if (conversion.argument != Conversion::kString) {
      precision_ = std::min(precision_, kLongestField);
    }
  }

  template <class Value>
  std::string format(std::string_view size, char letter, Value value) const {
    const std::string pattern = pattern_ + std::string(size) + letter;
    char usual[64];
    const size_t length =
        std::max(std::snprintf(usual, sizeof usual, pattern.c_str(), width_, precision_, value), 0);
    if (length < sizeof usual) {
      return {usual, length};
    }
    std::string text(length, '\0');
    std::snprintf(text.data(), text.size() + 1, pattern.c_str(), width_, precision_, value);
    return text;
  }

 private:
  std::string pattern_;
  int32_t width_;
  int32_t precision_;
};

std::string convert(std::string_view source, const Conversion& conversion, RecordReader& reader) {
  const Field field(conversion, reader);
  const char letter = source.back();
  switch (conversion.argument) {
    case Conversion::kInt: {
      const size_t halvings = letter == 'c' ? 0 : std::ranges::count(source, 'h');
      return field.format(std::string_view("hh").substr(0, halvings), letter,
                          static_cast<int32_t>(reader.word()));
    }
    case Conversion::kLong:
      return field.format("ll", letter, static_cast<long long>(reader.word()));
    case Conversion::kDouble:
      return field.format("", letter, std::bit_cast<double>(reader.word()));
    case Conversion::kString:
      return field.format("", letter, reader.string().c_str());
    case Conversion::kPointer: {
      void* pointer = as_pointer(reader.word());
      return letter == 'n' ? "" : field.format("", 'p', pointer);
    }
    case Conversion::kNone:
      break;
  }
  return std::string(source == "%%" ? "%" : source);
}

}  // namespace

std::string format_printf_record(std::span<const uint64_t> words) {
  RecordReader reader(words);
  const std::string format = reader.string();
  std::string text;
  for (const char* next = format.c_str(); *next != '\0';) {
    if (*next != '%') {
      text += *next++;
      continue;
    }
    const Conversion conversion = device::read_conversion(next);
    text += convert({next, conversion.end}, conversion, reader);
    next = conversion.end;
  }
  return text;
}

}  // namespace gantry
