// The words of a Fortran descriptor, as in CFI_cdesc_t.
#pragma once

#include <cstdint>

namespace gantry::flang {

enum DescriptorWord : int64_t { kAddressWord, kElementBytesWord, kFirstDimensionWord = 3 };

// Each dimension has a lower bound, an extent and a stride. That of a derived type then has the
// address of the type's table, which this does not count.
constexpr int64_t descriptor_words(int64_t rank) {
  return kFirstDimensionWord + 3 * rank;
}

}  // namespace gantry::flang
