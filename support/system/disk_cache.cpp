#include "support/system/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "support/file.h"
#include "support/system/atomic_file.h"
#include "support/text.h"

namespace gantry {
namespace {

using Digest = DiskCache::Digest;

// An entry is this, and then the binary. A file of another version is replaced.
struct Header {
  std::array<char, 8> magic = {'G', 'A', 'N', 'T', 'R', 'Y', 'M', 'C'};
  uint64_t version = 1;
  Digest key;
  Digest checksum;

  bool operator==(const Header&) const = default;
};

constexpr size_t kNameDigits = 32;
constexpr std::string_view kSuffix = ".module";
// A writer that has taken this long was killed.
constexpr time_t kAbandonedAfterSeconds = 3600;

bool is_users_file(const struct stat& file) {
  return S_ISREG(file.st_mode) && file.st_uid == geteuid();
}

// Finished or not. The folder may hold other files too.
bool is_entry_name(std::string_view name) {
  return name.find_first_not_of("0123456789abcdef") == kNameDigits &&
         name.substr(kNameDigits).starts_with(kSuffix);
}

// The first failure is the cause of those after it.
Status make_private_folders(const std::string& folder) {
  Status failure;
  for (size_t end = 0; end != std::string::npos;) {
    end = folder.find('/', end + 1);
    if (mkdir(folder.substr(0, end).c_str(), S_IRWXU) == 0 || errno == EEXIST) {
      failure = {};
    } else if (failure.ok()) {
      failure = system_failure(folder);
    }
  }
  return failure;
}

}  // namespace

Digest DiskCache::hash(Bytes bytes) {
  const XXH128_hash_t digest = XXH3_128bits(bytes.data(), bytes.size());
  return {digest.high64, digest.low64};
}

std::string DiskCache::default_folder(std::string_view name) {
  for (auto [variable, below] : {std::pair{"XDG_CACHE_HOME", ""}, std::pair{"HOME", "/.cache"}}) {
    if (const char* base = secure_getenv(variable); base != nullptr && base[0] == '/') {
      return fmt::format("{}{}/gantry/{}", base, below, name);
    }
  }
  return "";
}

std::optional<DiskCache> DiskCache::for_modules(const Settings& settings) {
  std::string folder = settings.text(Setting::kModuleCache);
  const std::optional<uint64_t> as_switch = SettingType{SettingType::kSwitch}.parse(folder);
  if (folder.empty() || as_switch == 1) {
    folder = default_folder("modules");
  }
  const uint64_t limit = settings.number(Setting::kModuleCacheLimit);
  if (folder.empty() || as_switch == 0 || limit == 0) {
    return std::nullopt;
  }
  return DiskCache(std::move(folder), limit, "GANTRY_MODULE_CACHE_LIMIT");
}

// With the user in the key, two users of one folder never want the same name.
Digest DiskCache::key_for(std::string_view build_key, Bytes image) {
  const Digest of_image = hash(image);
  const std::string all =
      fmt::format("{} {:x} {:x} {}", geteuid(), of_image[0], of_image[1], build_key);
  return hash(as_bytes(all.data(), all.size()));
}

std::string DiskCache::path_of(const Digest& key) const {
  return fmt::format("{}/{:016x}{:016x}{}", folder_, key[0], key[1], kSuffix);
}

Result<std::vector<std::byte>> DiskCache::find(const Digest& key) const {
  const std::string path = path_of(key);
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) {
    return system_failure(path);
  }
  if (!is_users_file(status) || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    return error(GANTRY_ERROR_FAILED, "{} is not a file that only this user can write",
                 in_quotes(path));
  }
  const uint64_t bytes = status.st_size;
  if (bytes > limit_bytes_) {
    return error(GANTRY_ERROR_FAILED, "{} exceeds {}", in_quotes(path), limit_name_);
  }
  Header header{};
  std::vector<std::byte> binary(bytes - std::min<uint64_t>(bytes, sizeof header));
  if (!file.transfer_all(std::as_writable_bytes(std::span(&header, 1)), read) ||
      !file.transfer_all(std::span(binary), read) ||
      header != Header{.key = key, .checksum = hash(binary)}) {
    return error(GANTRY_ERROR_FAILED, "{} is damaged, or of another version", in_quotes(path));
  }
  futimens(file.get(), nullptr);  // `make_room` goes by this
  return binary;
}

Status DiskCache::store(const Digest& key, Bytes binary) const {
  const Header header = {.key = key, .checksum = hash(binary)};
  const uint64_t bytes = sizeof header + binary.size();
  if (bytes > std::min(limit_bytes_, largest_file())) {
    return error(GANTRY_ERROR_FAILED, "a binary of {} exceeds {} or the limit on a file's size",
                 format_size(binary.size()), limit_name_);
  }
  GANTRY_TRY(make_private_folders(folder_));
  make_room(bytes);
  // The checksum catches what a crash of the machine leaves.
  return replace_file(path_of(key), {as_bytes(&header, sizeof header), binary}, S_IRUSR | S_IWUSR);
}

void DiskCache::make_room(uint64_t bytes) const {
  struct Entry {
    std::pair<time_t, long> last_used;
    uint64_t bytes;
    std::string name;
  };
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(folder_.c_str()), closedir);
  if (folder == nullptr) {
    return;
  }
  std::vector<Entry> entries;
  while (const dirent* found = readdir(folder.get())) {
    struct stat file{};
    if (!is_entry_name(found->d_name) ||
        fstatat(dirfd(folder.get()), found->d_name, &file, AT_SYMLINK_NOFOLLOW) != 0 ||
        !is_users_file(file)) {
      continue;
    }
    if (std::string_view(found->d_name).ends_with(kSuffix)) {
      entries.push_back({{file.st_mtim.tv_sec, file.st_mtim.tv_nsec},
                         static_cast<uint64_t>(file.st_size),
                         found->d_name});
    } else if (time(nullptr) - file.st_mtime > kAbandonedAfterSeconds) {
      unlinkat(dirfd(folder.get()), found->d_name, 0);
    }
  }
  std::ranges::sort(entries, std::greater(), &Entry::last_used);
  for (const Entry& entry : entries) {
    bytes += entry.bytes;
    if (bytes > limit_bytes_) {
      unlinkat(dirfd(folder.get()), entry.name.c_str(), 0);
    }
  }
}

}  // namespace gantry
