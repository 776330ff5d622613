#include "compiler/driver/temporary_folder.h"

#include "support/file.h"

namespace gantry::cc {

namespace fs = std::filesystem;

Result<TemporaryFolder> TemporaryFolder::create(std::string_view tool, bool keep) {
  const char* given = std::getenv("TMPDIR");
  const std::string parent = given != nullptr && *given != '\0' ? given : "/tmp";
  std::error_code ignored;
  std::string folder =
      fs::weakly_canonical(fs::absolute(parent, ignored), ignored) / fmt::format("{}-XXXXXX", tool);
  if (mkdtemp(folder.data()) == nullptr) {
    return error(GANTRY_ERROR_FAILED, "cannot make a temporary folder (see TMPDIR): {}",
                 system_failure(parent).message());
  }
  return TemporaryFolder(folder, keep);
}

TemporaryFolder::~TemporaryFolder() {
  if (!keep_) {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }
}

Result<std::string> read_text(const std::string& path) {
  GANTRY_ASSIGN(const std::vector<std::byte> contents, read_file(path, 2 * kGiB));
  return std::string(as_text(contents));
}

}  // namespace gantry::cc
