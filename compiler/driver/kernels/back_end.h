// The programs that turn the bitcode of CUDA or HIP kernels into an image, and their command lines.
#pragma once

#include "compiler/client/compilation.h"
#include "compiler/driver/temporary_folder.h"
#include "compiler/driver/toolchain.h"

namespace gantry::cc {

struct Step {
  Arguments command;
  std::string output;
};

struct BackEndOptions {
  std::string level = "-O3";
  Arguments link;   // for gantry-link
  Arguments ptxas;  // for NVIDIA
  Arguments cpu;    // for the clang that emits the CPU's code

  static auto fields(auto& self) { return std::tie(self.level, self.link, self.ptxas, self.cpu); }
};

class BackEnd {
 public:
  // `architecture` is one that --offload-arch takes, or one such as compute_90 for PTX.
  static Result<BackEnd> plan(const Toolchain& toolchain, std::string_view architecture);

  const Toolchain& toolchain() const { return toolchain_; }
  const Target& target() const { return target_; }
  // The programs and libraries that a compilation for it uses, but not the headers.
  std::vector<std::filesystem::path> tools() const;
  // The last one's output is the image.
  std::vector<Step> steps(const Arguments& inputs, const BackEndOptions& options,
                          const TemporaryFolder& folder) const;
  // What those steps have left, once all have run.
  static Result<compiler::Compilation> read_result(const std::vector<Step>& steps,
                                                   const TemporaryFolder& folder);
  // What may explain the failure of a link, or nothing.
  std::string_view missing_maths() const;
  // PTX is not linked until it is loaded, perhaps on another machine.
  bool lacks_maths(std::string_view image) const;

 private:
  std::optional<std::filesystem::path> device_runtime() const;

  Toolchain toolchain_;
  Target target_;
  std::optional<std::filesystem::path> ptxas_;
};

}  // namespace gantry::cc
