// A view of a string of any kind. It owns nothing.
#pragma once

#include "device/fortran/library/values.h"

namespace gantry::device::fortran {

struct Text {
  static constexpr uint32_t kBlank = ' ';

  const char* base;
  int64_t length;
  int width;  // of a character, in bytes

  static Text at(const Descriptor& strings, const char* element) {
    const int width = character_bytes(strings.type);
    return {element, strings.element_bytes >> (width / 2), width};
  }

  // Blanks follow its end.
  uint32_t operator[](int64_t i) const {
    const uint32_t own_bits = UINT32_MAX >> (32 - 8 * width);
    return i < length ? load_integer(base + i * width, width) & own_bits : kBlank;
  }

  // Negative if this comes first, and zero if they are equal.
  int compare(const Text& other) const {
    for (int64_t i = 0; i < length || i < other.length; ++i) {
      if ((*this)[i] != other[i]) {
        return (*this)[i] < other[i] ? -1 : 1;
      }
    }
    return 0;
  }
};

inline void fill_with_character(char* string, int64_t bytes, int width, uint32_t character) {
  for (int64_t i = 0; i < bytes; i += width) {
    store_integer(string + i, width, character);
  }
}

// Copies an element into one of `array`, which is cut or padded if it is a string.
inline void put_element(const Descriptor& array, char* to, const char* from, int64_t from_bytes) {
  const int64_t common = from_bytes < array.element_bytes ? from_bytes : array.element_bytes;
  copy_bytes(to, from, common);
  if (const int width = character_bytes(array.type); width != 0) {
    fill_with_character(to + common, array.element_bytes - common, width, Text::kBlank);
  }
}

}  // namespace gantry::device::fortran
