#include "simulators/level_zero/program/translation.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <tuple>
#include <vector>

#include "simulators/common/counter.h"
#include "simulators/common/report.h"
#include "support/system/disk_cache.h"
#include "support/text.h"

namespace gantry::sim::ze {
namespace {

Counter translations("translations");

constexpr uint64_t kCacheBytes = 512 * kMiB;

// An open file, read and written whole. Neither moves its position.
class File {
 public:
  // Takes what open() returned. If that was a failure, reading gives nothing and writing fails.
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor_); }

  // Its number is never that of a standard stream, even if the program has closed those.
  static File in_memory() {
    File lowest(memfd_create("gantry-sim", MFD_CLOEXEC));
    return File(fcntl(lowest.descriptor(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  }

  int descriptor() const { return descriptor_; }

  std::string read_all() const {
    struct stat status{};
    std::string contents(fstat(descriptor_, &status) == 0 ? status.st_size : 0, '\0');
    ssize_t bytes = pread(descriptor_, contents.data(), contents.size(), 0);
    return bytes == std::ssize(contents) ? contents : "";
  }

  [[nodiscard]] bool write_all(std::string_view contents) const {
    return pwrite(descriptor_, contents.data(), contents.size(), 0) == std::ssize(contents);
  }

 private:
  int descriptor_;
};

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
                     in_quotes(command[0]), std::strerror(failure)));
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

Result<std::string> translate_afresh(std::string_view spirv) {
  translations.add();
  GANTRY_ASSIGN(std::string bitcode,
                run_filter({GANTRY_LLVM_SPIRV, "-r", "--spirv-target-env=SPV-IR", "/proc/self/fd/0",
                            "-o", "-"},
                           spirv));
  return run_filter({translator_path().c_str()}, bitcode);
}

}  // namespace

uint64_t translator_identity() {
  // This waits for the dynamic loader, whose owner may be waiting for the guard of the static.
  const std::string path = translator_path();
  static const uint64_t kIdentity = [&] {
    std::string tools =
        File(open(path.c_str(), O_RDONLY | O_CLOEXEC)).read_all() + GANTRY_LLVM_SPIRV;
    return DiskCache::hash(as_bytes(tools.data(), tools.size()))[0];
  }();
  return kIdentity;
}

Result<std::string> translate(std::string_view spirv) {
  DiskCache cache(DiskCache::default_folder("sim-level-zero"), kCacheBytes, "the cache's size");
  if (cache.folder().empty()) {
    return translate_afresh(spirv);
  }
  DiskCache::Digest key = DiskCache::key_for(std::to_string(translator_identity()),
                                             as_bytes(spirv.data(), spirv.size()));
  if (Result<std::vector<std::byte>> cached = cache.find(key); cached.ok()) {
    return std::string(as_text(*cached));
  }
  GANTRY_ASSIGN(std::string object, translate_afresh(spirv));
  // If this fails, the next run is only slower.
  std::ignore = cache.store(key, as_bytes(object.data(), object.size()));
  return object;
}

}  // namespace gantry::sim::ze
