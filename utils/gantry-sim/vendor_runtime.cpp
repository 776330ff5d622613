#include "utils/gantry-sim/vendor_runtime.h"

#include <dlfcn.h>
#include <link.h>

#include "support/file.h"
#include "support/system/process.h"
#include "support/text.h"

namespace gantry::sim {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRocrFile = "libhsa-runtime64.so.1";
constexpr const char* kDriverFile = "libgantry-sim-kfd.so";

struct Rocr {
  fs::path folder;
  // Naming the system's folder in LD_LIBRARY_PATH would put all its libraries before the program's.
  bool is_on_path = false;
};

// In the order in which the plugin looks. An outer gantry-sim may have put its stand-in first.
std::vector<Rocr> installed_releases(const fs::path& own_folder) {
  std::vector<Rocr> found;
  link_map* loaded = nullptr;
  if (void* library = dlopen(kRocrFile, RTLD_LAZY);
      library != nullptr && dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0 &&
      !std::string_view(loaded->l_name).starts_with(own_folder.native())) {
    found.push_back({fs::path(loaded->l_name).parent_path(), true});
  }
  found.push_back({"/opt/rocm/lib"});
  return found;
}

std::vector<Rocr> candidates(std::string_view choice, const fs::path& own_folder) {
  const Rocr fetched{fs::path(GANTRY_DEPS_DIR) / "rocr-6.3/runtime"};
  if (choice == "conda") {
    return {fetched};
  }
  if (!choice.empty() && choice != "installed") {
    return {{fs::absolute(choice)}};
  }
  std::vector<Rocr> all = installed_releases(own_folder);
  if (choice.empty()) {
    all.push_back(fetched);
  }
  return all;
}

// ROCr leaves out a GPU that it has no name for, and does not say so.
Status check_chips(const fs::path& library, const hsa::Platform& platform) {
  GANTRY_ASSIGN(const std::vector<std::byte> bytes, read_file(library, kGiB));
  for (const hsa::Chip* chip : platform.gpus) {
    if (as_text(bytes).find(std::string(chip->name) + '\0') == std::string_view::npos) {
      return error(GANTRY_ERROR_UNSUPPORTED, "{} is older than the {}", in_quotes(library.native()),
                   chip->name);
    }
  }
  return {};
}

Result<Rocr> choose(const std::vector<Rocr>& releases, const hsa::Platform& platform) {
  std::string reason =
      fmt::format("there is no {} in {}", kRocrFile, in_quotes(releases.back().folder.native()));
  for (const Rocr& release : releases) {
    if (std::error_code ignored; fs::exists(release.folder / kRocrFile, ignored)) {
      const Status checked = check_chips(release.folder / kRocrFile, platform);
      if (checked.ok()) {
        return release;
      }
      reason = checked.message();
    }
  }
  return error(GANTRY_ERROR_NOT_FOUND,
               "{}; give --rocr another folder, or have ./dev build fetch ROCr 6.3", reason);
}

}  // namespace

Status prepare_vendor_runtime(const hsa::Platform& platform, std::string_view choice,
                              const fs::path& folder) {
  const fs::path driver = folder / "kfd" / kDriverFile;
  if (!fs::exists(driver)) {
    return error(GANTRY_ERROR_NOT_FOUND, "{} is missing; install libdrm-dev, and build it",
                 driver.string());
  }
  GANTRY_ASSIGN(const Rocr rocr, choose(candidates(choice, folder), platform));
  if (!rocr.is_on_path) {
    GANTRY_TRY(prepend_to_path("LD_LIBRARY_PATH", rocr.folder));
  }
  // By its name alone, since LD_PRELOAD cannot hold a space. Last, since sanitizers must be first.
  GANTRY_TRY(prepend_to_path("LD_LIBRARY_PATH", driver.parent_path()));
  const char* preloaded = std::getenv("LD_PRELOAD");
  setenv("LD_PRELOAD",
         fmt::format("{} {}", preloaded != nullptr ? preloaded : "", kDriverFile).c_str(), 1);
  return {};
}

}  // namespace gantry::sim
