// A folder for a tool's intermediate files.
#pragma once

#include <filesystem>

#include "support/status.h"

namespace gantry::cc {

class TemporaryFolder {
 public:
  // Under TMPDIR, with a name that starts with `tool`. Unless it is kept, it goes with the object.
  static Result<TemporaryFolder> create(std::string_view tool, bool keep = false);
  TemporaryFolder(TemporaryFolder&& other) noexcept
      : folder_(std::move(other.folder_)), keep_(std::exchange(other.keep_, true)) {}
  ~TemporaryFolder();

  const std::filesystem::path& folder() const { return folder_; }
  std::string path_of(std::string_view name) const { return folder_ / name; }

 private:
  TemporaryFolder(std::filesystem::path folder, bool keep)
      : folder_(std::move(folder)), keep_(keep) {}

  std::filesystem::path folder_;
  bool keep_;
};

Result<std::string> read_text(const std::string& path);

}  // namespace gantry::cc
