// Reads printf's conversions. The device does so to know which arguments to send, and the host to
// format them, so the two cannot disagree.
#pragma once

#include <stdint.h>

namespace gantry::device {

struct Conversion {
  enum Argument { kNone, kInt, kLong, kDouble, kPointer, kString };

  const char* flags;
  const char* flags_end;
  const char* end;  // one past the conversion's letter
  Argument argument = kNone;
  bool width_is_argument = false;
  bool precision_is_argument = false;
  int32_t width = 0;  // these two as written in the format
  int32_t precision = -1;
};

constexpr bool is_among(char letter, const char* letters) {
  for (; *letters != '\0'; ++letters) {
    if (letter == *letters) {
      return true;
    }
  }
  return false;
}

// Moves past a run of digits, whose value it gives up to a limit.
constexpr int32_t read_number(const char*& text) {
  int32_t number = 0;
  for (; *text >= '0' && *text <= '9'; ++text) {
    number = number >= INT32_MAX / 10 ? INT32_MAX : number * 10 + (*text - '0');
  }
  return number;
}

constexpr bool skip(const char*& text, char letter) {
  bool found = *text == letter;
  text += found ? 1 : 0;
  return found;
}

// `text` points at a '%' in a string that ends in a NUL. An unknown conversion takes no argument.
constexpr Conversion read_conversion(const char* text) {
  Conversion conversion{.flags = text + 1};
  do {
    ++text;
  } while (is_among(*text, "-+ #0'"));
  conversion.flags_end = text;
  conversion.width_is_argument = skip(text, '*');
  conversion.width = read_number(text);
  if (skip(text, '.')) {
    conversion.precision_is_argument = skip(text, '*');
    conversion.precision = read_number(text);
  }
  bool is_long = false;
  for (; is_among(*text, "hljztL"); ++text) {
    is_long = *text != 'h';
  }

  if (is_among(*text, "diouxX")) {
    conversion.argument = is_long ? Conversion::kLong : Conversion::kInt;
  } else if (*text == 'c') {
    conversion.argument = Conversion::kInt;
  } else if (is_among(*text, "aAeEfFgG")) {
    conversion.argument = Conversion::kDouble;
  } else if (*text == 's' && !is_long) {
    conversion.argument = Conversion::kString;
  } else if (is_among(*text, "pns")) {
    conversion.argument = Conversion::kPointer;
  }
  conversion.end = *text == '\0' ? text : text + 1;
  return conversion;
}

}  // namespace gantry::device
