#include "simulators/level_zero/program/cache.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "simulators/level_zero/program/file.h"
#include "simulators/level_zero/program/seal.h"

namespace gantry::sim::ze {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxEntries = 1000;

std::optional<fs::path> absolute_path_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && value[0] == '/' ? std::optional<fs::path>(value) : std::nullopt;
}

std::optional<fs::path> private_folder() {
  std::optional<fs::path> folder = absolute_path_in("XDG_CACHE_HOME");
  if (!folder && (folder = absolute_path_in("HOME"))) {
    *folder /= ".cache";
  }
  if (!folder) {
    return std::nullopt;
  }
  *folder /= "gantry/sim-level-zero";
  std::error_code ignored;
  fs::create_directories(folder->parent_path(), ignored);
  mkdir(folder->c_str(), S_IRWXU);
  struct stat status{};
  bool is_private = lstat(folder->c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                    status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  return is_private ? folder : std::nullopt;
}

void prune(const fs::path& folder) {
  std::error_code failure;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (fs::directory_iterator entry(folder, failure); entry != fs::directory_iterator();
       entry.increment(failure)) {
    entries.emplace_back(entry->last_write_time(failure), entry->path());
  }
  std::ranges::sort(entries);
  for (size_t index = 0; index + kMaxEntries < entries.size(); ++index) {
    fs::remove(entries[index].second, failure);
  }
}

}  // namespace

std::optional<std::string> read_cache(const std::string& key) {
  std::optional<fs::path> folder = private_folder();
  if (!folder) {
    return std::nullopt;
  }
  File file(open((*folder / key).c_str(), O_RDONLY | O_CLOEXEC));
  std::string sealed = file.read_all();
  std::optional<std::string_view> contents = unseal(sealed);
  if (!contents) {
    return std::nullopt;
  }
  futimens(file.descriptor(), nullptr);
  return std::string(*contents);
}

void write_cache(const std::string& key, std::string_view contents) {
  std::optional<fs::path> folder = private_folder();
  if (!folder) {
    return;
  }
  std::string draft = *folder / "draft-XXXXXX";
  File file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file.write_all(seal(contents)) || rename(draft.c_str(), (*folder / key).c_str()) != 0) {
    unlink(draft.c_str());
  }
  prune(*folder);
}

}  // namespace gantry::sim::ze
