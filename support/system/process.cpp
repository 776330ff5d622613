#include "support/system/process.h"

#include <sys/wait.h>
#include <unistd.h>

#include <sstream>

#include "support/text.h"

namespace gantry {
namespace {

Result<Finished> run_as_shell_would(const Arguments& command, bool captures_output,
                                    ChildErrors errors) {
  constexpr int kSignalStatusBase = 128;
  GANTRY_ASSIGN(ChildOutcome outcome,
                run_child(command, {ChildInherits::kEverything, "", captures_output, errors}));
  if (!outcome.wait_status) {
    return error(GANTRY_ERROR_FAILED, "cannot tell how {} ended, because SIGCHLD is ignored",
                 in_quotes(command[0]));
  }
  const int status = *outcome.wait_status;
  return Finished{WIFEXITED(status) ? WEXITSTATUS(status) : kSignalStatusBase + WTERMSIG(status),
                  std::move(captures_output ? outcome.output : outcome.errors)};
}

bool is_executable(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

std::filesystem::path own_library_dir() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() /
         "lib";
}

Status prepend_to_path(const char* variable, const std::filesystem::path& folder) {
  std::string list = folder;
  if (list.find_first_of(":;") != std::string::npos) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} cannot hold '{}', which has a separator in it",
                 variable, list);
  }
  if (const char* rest = std::getenv(variable); rest != nullptr && *rest != '\0') {
    list += fmt::format(":{}", rest);
  }
  setenv(variable, list.c_str(), 1);
  return {};
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return is_executable(name) ? std::optional(std::filesystem::path(name)) : std::nullopt;
  }
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(search_path != nullptr ? search_path : "/usr/bin:/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::filesystem::path candidate = std::filesystem::path(folder.empty() ? "." : folder) / name;
    if (is_executable(candidate)) {
      return candidate;
    }
  }
  return std::nullopt;
}

Result<int> run_program(const Arguments& command) {
  GANTRY_ASSIGN(const Finished finished, run_as_shell_would(command, false, ChildErrors::kToOurs));
  return finished.status;
}

Result<Finished> run_keeping_errors(const Arguments& command) {
  return run_as_shell_would(command, false, ChildErrors::kCaptured);
}

Result<std::string> output_of(const Arguments& command) {
  GANTRY_ASSIGN(Finished finished, run_as_shell_would(command, true, ChildErrors::kCaptured));
  if (finished.status != 0) {
    return error(GANTRY_ERROR_FAILED, "{} exited with status {}", command[0], finished.status);
  }
  return finished.text;
}

}  // namespace gantry
