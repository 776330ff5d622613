// The temporary folder of one compilation, and the files that clang reads there.
#pragma once

#include <filesystem>
#include <memory>

#include "compiler/client/compilation.h"

namespace gantry::rtc {

class Workspace {
 public:
  // Under TMPDIR. Unless it is to be kept, it goes with the object.
  static Result<std::unique_ptr<Workspace>> create(bool keep);
  Workspace(const Workspace&) = delete;
  ~Workspace();

  const std::filesystem::path& folder() const { return folder_; }
  std::string path_of(std::string_view name) const { return folder_ / name; }
  // These two folders hold nothing else, so no #include finds a file of ours.
  std::string source() const { return path_of("source/kernels.cu"); }
  std::string headers() const { return path_of("headers"); }
  std::string macros() const { return path_of("macros.h"); }

  // Each file gets its own name back through #line, for diagnostics and __FILE__. The source is
  // followed by a variable __gantry_name_N for each name expression.
  Status write_inputs(const compiler::Request& request, std::string_view macros) const;

 private:
  Workspace(std::filesystem::path folder, bool keep) : folder_(std::move(folder)), keep_(keep) {}

  std::filesystem::path folder_;
  bool keep_;
};

Result<std::string> read_text(const std::string& path);

}  // namespace gantry::rtc
