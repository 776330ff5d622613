// Keeps compilations in the module cache, where a later one finds them without running clang.
//
// An entry is named by the request, the tools and the environment. It lists the headers that clang
// read, and is believed only while they are unchanged and no new file would be found instead.
#pragma once

#include <span>

#include "compiler/driver/rtc/workspace.h"
#include "support/system/disk_cache.h"

namespace gantry::rtc {

// No fault of the cache makes a compilation fail.
class CompilationCache {
 public:
  CompilationCache(DiskCache store, const compiler::Request& request,
                   std::span<const std::filesystem::path> tools,
                   std::vector<std::string> include_folders);

  std::optional<compiler::Compilation> find() const;
  // `dependencies` is the rule that clang wrote for make.
  void keep(const compiler::Compilation& compilation, const Workspace& workspace,
            std::string_view dependencies) const;

 private:
  struct Entry;

  Result<std::string> fingerprint(std::span<const std::string> headers) const;
  Result<compiler::Compilation> read_entry() const;
  Status write_entry(const compiler::Compilation& compilation, const Workspace& workspace,
                     std::string_view dependencies) const;

  DiskCache store_;
  const compiler::Request& request_;
  std::vector<std::string> include_folders_;
  DiskCache::Digest key_;
};

}  // namespace gantry::rtc
