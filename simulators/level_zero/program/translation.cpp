#include "simulators/level_zero/program/translation.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <vector>

#include "simulators/common/counter.h"
#include "simulators/common/report.h"
#include "simulators/level_zero/program/cache.h"
#include "simulators/level_zero/program/file.h"
#include "simulators/level_zero/program/seal.h"
#include "support/text.h"

namespace gantry::sim::ze {
namespace {

Counter translations("translations");

std::string translator_path() {
  Dl_info driver{};
  dladdr(&translations, &driver);
  std::string_view path = driver.dli_fname;
  return fmt::format("{}translator", path.substr(0, path.rfind('/') + 1));
}

// Gives what the command wrote to its standard output. The environment is left empty, because the
// program's would preload libraries into it.
Result<std::string> run_filter(std::vector<const char*> command, std::string_view input) {
  File streams[] = {File::in_memory(), File::in_memory(), File::in_memory()};
  if (!streams[STDIN_FILENO].write_all(input)) {
    return error(GANTRY_ERROR_FAILED, "cannot pass the module on: {}", std::strerror(errno));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_adddup2(&actions, streams[stream].descriptor(), stream);
  }
  command.push_back(nullptr);
  char* no_environment[] = {nullptr};
  pid_t child = 0;
  int failure = posix_spawn(&child, command[0], &actions, nullptr,
                            const_cast<char* const*>(command.data()), no_environment);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    stop(fmt::format("cannot run {}: {}. `./dev test` installs what the simulator needs.",
                     quoted(command[0]), std::strerror(failure)));
  }

  // If the program reaps children itself the status is lost, and the output has to speak.
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  std::string output = streams[STDOUT_FILENO].read_all();
  if (status != 0 || output.empty()) {
    std::string_view program = command[0];
    return error(GANTRY_ERROR_INVALID_IMAGE, "{} refused the module:\n{}",
                 program.substr(program.rfind('/') + 1), trim(streams[STDERR_FILENO].read_all()));
  }
  return output;
}

}  // namespace

const std::string& translator_identity() {
  static const auto* const kIdentity = new std::string(digest(
      File(open(translator_path().c_str(), O_RDONLY | O_CLOEXEC)).read_all() + GANTRY_LLVM_SPIRV));
  return *kIdentity;
}

Result<std::string> translate(std::string_view spirv) {
  std::string key = digest(translator_identity() + digest(spirv));
  if (std::optional<std::string> cached = read_cache(key)) {
    return std::move(*cached);
  }
  translations.add();
  GANTRY_ASSIGN(std::string bitcode,
                run_filter({GANTRY_LLVM_SPIRV, "-r", "--spirv-target-env=SPV-IR", "/proc/self/fd/0",
                            "-o", "-"},
                           spirv));
  GANTRY_ASSIGN(std::string object, run_filter({translator_path().c_str()}, bitcode));
  write_cache(key, object);
  return object;
}

}  // namespace gantry::sim::ze
