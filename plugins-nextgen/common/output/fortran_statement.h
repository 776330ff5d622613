// The items of one statement of a Fortran kernel, as they arrive. One thread at a time calls it.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "device/interface/fortran_output.h"
#include "support/bytes.h"

namespace gantry {

class FortranStatement {
 public:
  void add(device::FortranItem item, Bytes data);

  std::optional<int32_t> unit() const { return unit_; }
  bool stops() const { return !pieces_.empty() && pieces_.front().item.stops(); }

  int32_t run(device::FortranLibrary library);

 private:
  std::vector<device::FortranPiece> pieces_;  // `run` fills in their addresses
  std::vector<std::byte> data_;
  std::optional<int32_t> unit_;
};

}  // namespace gantry
