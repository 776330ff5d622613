// Puts Fortran's statements together from the records of one ring, where those of many threads lie
// mixed, and runs each when it ends. One thread at a time calls it.
#pragma once

#include <span>
#include <unordered_map>

#include "plugins-nextgen/common/output/fortran_statement.h"

namespace gantry {

class FortranRecords {
 public:
  static bool is_fortran(std::span<const uint64_t> record);

  void take(std::span<const uint64_t> record);
  // Gives the statement's status.
  int32_t end(uint64_t statement);

 private:
  std::unordered_map<uint64_t, FortranStatement> unfinished_;
};

}  // namespace gantry
