#include "support/system/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <system_error>

#include "support/file.h"
#include "support/text.h"

namespace gantry {
namespace {

// Files in memory, unlike pipes, never fill up, raise SIGPIPE or stay open in someone's fork.
int open_memory_file() {
  const File first(memfd_create("gantry-child", MFD_CLOEXEC));
  // The program may have closed a standard descriptor, which the child is about to be given.
  return first.get() < 0 ? -1 : fcntl(first.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

class Spawner {
 public:
  Spawner(const File& input, const File& output, ChildErrors errors) {
    posix_spawn_file_actions_init(&actions_);
    posix_spawn_file_actions_adddup2(&actions_, input.get(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions_, output.get(), STDOUT_FILENO);
    if (errors == ChildErrors::kInOutput) {
      posix_spawn_file_actions_adddup2(&actions_, output.get(), STDERR_FILENO);
    } else if (fcntl(STDERR_FILENO, F_GETFD) != 0) {
      posix_spawn_file_actions_addopen(&actions_, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    }
#if __GLIBC_PREREQ(2, 34)
    posix_spawn_file_actions_addclosefrom_np(&actions_, STDERR_FILENO + 1);
#endif

    sigset_t signals;
    posix_spawnattr_init(&attributes_);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes_, &signals);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes_, &signals);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  }
  Spawner(const Spawner&) = delete;
  ~Spawner() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&actions_);
  }

  Result<pid_t> spawn(const std::vector<std::string>& command) const {
    std::vector<char*> arguments(command.size() + 1);
    for (size_t i = 0; i < command.size(); ++i) {
      arguments[i] = const_cast<char*>(command[i].c_str());
    }
    pid_t child = 0;
    const int code = posix_spawnp(&child, arguments[0], &actions_, &attributes_, arguments.data(),
                                  environment().data());
    if (code != 0) {
      return error(code == ENOENT ? GANTRY_ERROR_UNAVAILABLE : GANTRY_ERROR_FAILED,
                   "cannot run {}: {}", in_quotes(command[0]),
                   std::generic_category().message(code));
    }
    return child;
  }

 private:
  // A profiler or a sanitizer that is preloaded into the program is not meant for its compiler.
  static std::vector<char*> environment() {
    std::vector<char*> kept;
    for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
      if (!std::string_view(*variable).starts_with("LD_PRELOAD=")) {
        kept.push_back(*variable);
      }
    }
    kept.push_back(nullptr);
    return kept;
  }

  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
};

// Even where the status is lost, waitpid fails only once the child has ended.
std::optional<int> wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) {
      return std::nullopt;
    }
  }
  return status;
}

}  // namespace

std::string ChildOutcome::describe_end() const {
  if (!wait_status) {
    return "it ended";
  }
  return WIFEXITED(*wait_status)
             ? fmt::format("it exited with status {}", WEXITSTATUS(*wait_status))
             : fmt::format("it was ended by signal {}", WTERMSIG(*wait_status));
}

Result<ChildOutcome> run_child(const std::vector<std::string>& command, std::string_view input,
                               ChildErrors errors) {
  const File input_file(open_memory_file());
  const File output_file(open_memory_file());
  if (input_file.get() < 0 || output_file.get() < 0 ||
      !input_file.transfer_all(std::span(input), write) ||
      lseek(input_file.get(), 0, SEEK_SET) != 0) {
    return system_failure("a file in memory");
  }
  GANTRY_ASSIGN(const pid_t child, Spawner(input_file, output_file, errors).spawn(command));
  ChildOutcome outcome = {wait_for(child)};
  outcome.output.resize(std::max<off_t>(lseek(output_file.get(), 0, SEEK_END), 0));
  if (lseek(output_file.get(), 0, SEEK_SET) != 0 ||
      !output_file.transfer_all(std::span(outcome.output), read)) {
    return system_failure("a file in memory");
  }
  return outcome;
}

}  // namespace gantry
