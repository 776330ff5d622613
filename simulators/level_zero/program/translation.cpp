#include "simulators/level_zero/program/translation.h"

#include <dlfcn.h>

#include <tuple>
#include <vector>

#include "simulators/common/counter.h"
#include "simulators/common/report.h"
#include "support/file.h"
#include "support/system/child.h"
#include "support/system/disk_cache.h"
#include "support/text.h"

namespace gantry::sim::ze {
namespace {

Counter translations("translations");

constexpr uint64_t kCacheBytes = 512 * kMiB;

std::string translator_path() {
  Dl_info driver{};
  dladdr(&translations, &driver);
  std::string_view path = driver.dli_fname;
  return fmt::format("{}translator", path.substr(0, path.rfind('/') + 1));
}

// Gives what the command wrote to its standard output. The environment is left empty, because the
// program's would preload libraries into it.
Result<std::string> run_filter(const Arguments& command, std::string_view input) {
  Result<ChildOutcome> ran = run_child(
      command,
      {.inherits = ChildInherits::kNothing, .input = input, .errors = ChildErrors::kCaptured});
  if (!ran.ok()) {
    stop(
        fmt::format("{}. `./dev test` installs what the simulator needs.", ran.status().message()));
  }
  // If the program reaps children itself, the status is lost and only the output shows success.
  if (ran->wait_status.value_or(0) != 0 || ran->output.empty()) {
    std::string_view program = command[0];
    return error(GANTRY_ERROR_INVALID_IMAGE, "{} refused the module:\n{}",
                 program.substr(program.rfind('/') + 1), trim(ran->errors));
  }
  return std::move(ran->output);
}

Result<std::string> translate_afresh(std::string_view spirv) {
  translations.add();
  GANTRY_ASSIGN(std::string bitcode,
                run_filter({GANTRY_LLVM_SPIRV, "-r", "--spirv-target-env=SPV-IR", "/proc/self/fd/0",
                            "-o", "-"},
                           spirv));
  return run_filter({translator_path()}, bitcode);
}

}  // namespace

uint64_t translator_identity() {
  // This waits for the dynamic loader, whose owner may be waiting for the guard of the static.
  const std::string path = translator_path();
  static const uint64_t kIdentity = [&] {
    const Result<std::vector<std::byte>> translator = read_file(path, UINT64_MAX);
    const std::string tools =
        std::string(translator.ok() ? as_text(*translator) : "") + GANTRY_LLVM_SPIRV;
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
