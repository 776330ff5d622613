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

bool read_whole(const File& file, std::string& text) {
  text.resize(std::max<off_t>(lseek(file.get(), 0, SEEK_END), 0));
  return lseek(file.get(), 0, SEEK_SET) == 0 && file.transfer_all(std::span(text), read);
}

std::vector<char*> as_argv(const Arguments& command) {
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) {
    arguments[i] = const_cast<char*>(command[i].c_str());
  }
  return arguments;
}

Status cannot_run(const Arguments& command, int code) {
  return error(code == ENOENT ? GANTRY_ERROR_UNAVAILABLE : GANTRY_ERROR_FAILED, "cannot run {}: {}",
               in_quotes(command[0]), std::generic_category().message(code));
}

// A profiler or a sanitizer that is preloaded into a user's program is not meant for its compiler.
std::vector<char*> environment_for(ChildInherits inherits) {
  std::vector<char*> kept;
  char** variable = inherits != ChildInherits::kNothing ? environ : nullptr;
  for (; variable != nullptr && *variable != nullptr; ++variable) {
    if (inherits == ChildInherits::kEverything ||
        !std::string_view(*variable).starts_with("LD_PRELOAD=")) {
      kept.push_back(*variable);
    }
  }
  kept.push_back(nullptr);
  return kept;
}

class Spawner {
 public:
  Spawner() {
    posix_spawn_file_actions_init(&actions_);
    posix_spawnattr_init(&attributes_);
  }
  Spawner(const Spawner&) = delete;
  ~Spawner() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&actions_);
  }

  // If `file` is not open, the child keeps our stream.
  void redirect(int stream, const File& file) {
    if (file.get() >= 0) {
      posix_spawn_file_actions_adddup2(&actions_, file.get(), stream);
    } else if (stream == STDERR_FILENO && fcntl(stream, F_GETFD) != 0) {
      // Ours is closed, so the child's messages would go into the first file that it opened.
      posix_spawn_file_actions_addopen(&actions_, stream, "/dev/null", O_WRONLY, 0);
    }
  }

  // After every `redirect`.
  void reset_descriptors_and_signals() {
#if __GLIBC_PREREQ(2, 34)
    posix_spawn_file_actions_addclosefrom_np(&actions_, STDERR_FILENO + 1);
#endif
    sigset_t signals;
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes_, &signals);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes_, &signals);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  }

  Result<pid_t> spawn(const Arguments& command, const std::vector<char*>& environment) const {
    pid_t child = 0;
    const int code = posix_spawnp(&child, command[0].c_str(), &actions_, &attributes_,
                                  as_argv(command).data(), environment.data());
    if (code != 0) {
      return cannot_run(command, code);
    }
    return child;
  }

 private:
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

Result<ChildOutcome> run_child(const Arguments& command, const ChildOptions& options) {
  const bool is_isolated = options.inherits != ChildInherits::kEverything;
  const bool captures_errors = options.errors == ChildErrors::kCaptured;
  const File input(is_isolated ? open_memory_file() : -1);
  const File output(options.captures_output ? open_memory_file() : -1);
  const File errors(captures_errors ? open_memory_file() : -1);
  if ((options.captures_output && output.get() < 0) || (captures_errors && errors.get() < 0) ||
      (is_isolated && (input.get() < 0 || !input.transfer_all(std::span(options.input), write) ||
                       lseek(input.get(), 0, SEEK_SET) != 0))) {
    return system_failure("a file in memory");
  }

  Spawner spawner;
  spawner.redirect(STDIN_FILENO, input);
  spawner.redirect(STDOUT_FILENO, output);
  spawner.redirect(STDERR_FILENO, options.errors == ChildErrors::kInOutput ? output : errors);
  if (is_isolated) {
    spawner.reset_descriptors_and_signals();
  }
  GANTRY_ASSIGN(const pid_t child, spawner.spawn(command, environment_for(options.inherits)));

  ChildOutcome outcome = {wait_for(child)};
  if ((options.captures_output && !read_whole(output, outcome.output)) ||
      (captures_errors && !read_whole(errors, outcome.errors))) {
    return system_failure("a file in memory");
  }
  return outcome;
}

Status become(const Arguments& command) {
  execv(command[0].c_str(), as_argv(command).data());
  return cannot_run(command, errno);
}

}  // namespace gantry
