#include "support/system/linked_libraries.h"

#include "support/system/process.h"
#include "support/text.h"

namespace gantry {

namespace fs = std::filesystem;

bool LinkedLibrary::is_libomptarget() const {
  return fs::path(name).filename().string().starts_with("libomptarget.so");
}

bool LinkedLibrary::is_gantry() const {
  std::error_code ignored;
  return is_libomptarget() &&
         fs::exists(fs::canonical(path, ignored).parent_path() / "gantry/plugin-host.so", ignored);
}

Result<std::vector<LinkedLibrary>> linked_libraries(const std::string& program) {
  const std::optional<fs::path> ldd = find_program("ldd");
  if (!ldd) {
    return Status(GANTRY_ERROR_NOT_FOUND, "ldd is not on PATH");
  }
  GANTRY_ASSIGN(const std::string listing, output_of({*ldd, fs::absolute(program)}));

  // "NAME => PATH (ADDRESS)", "NAME => not found", or for one that is preloaded "PATH (ADDRESS)".
  constexpr std::string_view kArrow = " => ";
  std::vector<LinkedLibrary> libraries;
  for (std::string_view line : split(listing, '\n')) {
    line = trim(line.substr(0, line.rfind(" (0x")));
    const size_t arrow = line.find(kArrow);
    const std::string_view path =
        arrow == std::string_view::npos ? line : line.substr(arrow + kArrow.size());
    if (path == "not found") {
      libraries.push_back({std::string(line.substr(0, arrow))});
    } else if (path.find('/') != std::string_view::npos) {
      libraries.push_back({std::string(line.substr(0, arrow)), std::string(path)});
    }
  }
  return libraries;
}

}  // namespace gantry
