// This process's place in an MPI job, as its launcher tells it. No MPI library is called.
//
// Any thread may call anything here.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace gantry {

// The defaults are those of a process that no launcher started.
struct Rank {
  uint32_t number = 0;
  uint32_t count = 1;
  uint32_t local_number = 0;  // among the ranks on this node
  uint32_t local_count = 1;

  // `variable(name)` is as getenv.
  static Rank read(const std::function<const char*(const char*)>& variable);
  static const Rank& of_process();

  bool has_company() const { return count > 1; }
  // In a job of several ranks, "trace.json" becomes "trace.rank3.json".
  std::string own_file(const std::string& path) const;
};

// "trace.json" and "x" give "trace.x.json".
std::string with_label(const std::string& path, std::string_view label);

}  // namespace gantry
