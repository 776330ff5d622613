// Keeps on disk what a driver compiles when it loads an image, so that the next process need not.
//
// An entry is one file, named by a hash of the user, the image and the plugin's build key. It is
// written under another name and renamed, and carries a checksum, so processes share a folder with
// no lock. Only the user's own files are believed or removed. Any thread may call anything here.
#pragma once

#include <array>
#include <vector>

#include "plugins-nextgen/common/device_handle.h"
#include "support/settings.h"

namespace gantry {

class ModuleCache {
 public:
  using Digest = std::array<uint64_t, 2>;

  // Empty if the cache is off, or the user has no home.
  static std::optional<ModuleCache> from_settings(const Settings& settings);
  static Digest key_for(std::string_view build_key, Bytes image);

  ModuleCache(std::string folder, uint64_t limit_bytes)
      : folder_(std::move(folder)), limit_bytes_(limit_bytes) {}

  const std::string& folder() const { return folder_; }
  std::string path_of(const Digest& key) const;

  // GANTRY_ERROR_NOT_FOUND if there is no entry. Any other failure says what is wrong with it.
  Result<std::vector<std::byte>> find(const Digest& key) const;
  // Replaces any entry with this key. A failure leaves no file behind.
  Status store(const Digest& key, Bytes binary) const;

 private:
  void make_room(uint64_t bytes) const;

  std::string folder_;
  uint64_t limit_bytes_;
};

// As the plugin's `module_load`. No fault of the cache makes it fail.
Status load_through_cache(DeviceHandle& device, Bytes image, gantry_module** module);

}  // namespace gantry
