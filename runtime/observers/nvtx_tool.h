// A tool that listens to NVTX, such as Nsight, reached by version 3 of NVTX's injection protocol.
//
// NVTX is no library. Each object that uses it has a table of functions, which it lets the tool's
// injection library fill. This is Gantry's table, so a program's own use of NVTX is not affected.
//
// Any thread may call anything here, but `attach` is called once.
#pragma once

#include <string>

#include "support/status.h"

namespace gantry {

class NvtxTool {
 public:
  // Fails if that is no injection library, or if its tool declines. The library stays loaded.
  static Result<NvtxTool> attach(const std::string& library, const char* domain);

  // The current thread's ranges nest.
  void push_range(const std::string& name) const;
  void pop_range() const;

 private:
  explicit NvtxTool(void* domain) : domain_(domain) {}

  void* domain_;
};

}  // namespace gantry
