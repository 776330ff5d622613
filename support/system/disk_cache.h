// Keeps on disk what was compiled from an image, so that the next process need not.
//
// An entry is one file, named by a hash of the user, the image and a build key. It is
// written under another name and renamed, and carries a checksum, so processes share a folder with
// no lock. Only the user's own files are believed or removed. Any thread may call anything here.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "support/bytes.h"
#include "support/settings.h"
#include "support/status.h"

namespace gantry {

class DiskCache {
 public:
  using Digest = std::array<uint64_t, 2>;

  // The one that GANTRY_MODULE_CACHE names. Empty if that is off, or the user has no home.
  static std::optional<DiskCache> for_modules(const Settings& settings);
  // gantry/NAME in the user's cache folder. Empty if the user has no home.
  static std::string default_folder(std::string_view name);
  static Digest hash(Bytes bytes);
  static Digest key_for(std::string_view build_key, Bytes image);

  // `limit_name` is what messages call the limit.
  DiskCache(std::string folder, uint64_t limit_bytes, const char* limit_name)
      : folder_(std::move(folder)), limit_bytes_(limit_bytes), limit_name_(limit_name) {}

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
  const char* limit_name_;
};

}  // namespace gantry
