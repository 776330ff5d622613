#include "support/system/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <sstream>

namespace gantry {
namespace {

constexpr int kSignalStatusBase = 128;

std::vector<char*> as_argv(const Arguments& command) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (const std::string& argument : command) {
    argv.push_back(const_cast<char*>(argument.c_str()));
  }
  argv.push_back(nullptr);
  return argv;
}

Status cannot_run(const Arguments& command, int code) {
  return error(GANTRY_ERROR_FAILED, "cannot run {}: {}", command[0], std::strerror(code));
}

Result<pid_t> spawn(const Arguments& command, const posix_spawn_file_actions_t* actions) {
  pid_t child = 0;
  int code =
      posix_spawn(&child, command[0].c_str(), actions, nullptr, as_argv(command).data(), environ);
  if (code != 0) {
    return cannot_run(command, code);
  }
  return child;
}

Result<int> wait_for(const Arguments& command, pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) {
      return cannot_run(command, errno);
    }
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : kSignalStatusBase + WTERMSIG(status);
}

std::string read_to_end(int descriptor) {
  std::string text;
  char buffer[4096];
  ssize_t count = 0;
  while ((count = read(descriptor, buffer, sizeof buffer)) > 0) {
    text.append(buffer, count);
  }
  return text;
}

Result<Finished> run_keeping(int stream, const Arguments& command) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    return cannot_run(command, errno);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
  if (stream != STDERR_FILENO) {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  }
  Result<pid_t> child = spawn(command, &actions);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string text = read_to_end(ends[0]);
  close(ends[0]);
  GANTRY_TRY(child.take_status());
  GANTRY_ASSIGN(int status, wait_for(command, *child));
  return Finished{status, std::move(text)};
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

Status become(const Arguments& command) {
  execv(command[0].c_str(), as_argv(command).data());
  return cannot_run(command, errno);
}

Result<int> run_program(const Arguments& command) {
  GANTRY_ASSIGN(pid_t child, spawn(command, nullptr));
  return wait_for(command, child);
}

Result<Finished> run_keeping_errors(const Arguments& command) {
  return run_keeping(STDERR_FILENO, command);
}

Result<std::string> output_of(const Arguments& command) {
  GANTRY_ASSIGN(Finished finished, run_keeping(STDOUT_FILENO, command));
  if (finished.status != 0) {
    return error(GANTRY_ERROR_FAILED, "{} exited with status {}", command[0], finished.status);
  }
  return finished.text;
}

}  // namespace gantry
