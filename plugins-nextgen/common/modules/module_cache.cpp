#include "plugins-nextgen/common/modules/module_cache.h"

#include "support/log.h"
#include "support/system/disk_cache.h"
#include "support/text.h"

namespace gantry {
namespace {

using Digest = DiskCache::Digest;

Status load_entry(const DiskCache& cache, const Digest& key, DeviceHandle& device, Bytes image,
                  gantry_module** module) {
  GANTRY_ASSIGN(std::vector<std::byte> binary, cache.find(key));
  return device.check(device.table().module_load_binary(device.get(), image.data(), image.size(),
                                                        binary.data(), binary.size(), module));
}

Status store_entry(const DiskCache& cache, const Digest& key, DeviceHandle& device,
                   gantry_module* module) {
  size_t bytes = 0;
  GANTRY_TRY(device.check(device.table().module_binary(module, nullptr, &bytes)));
  std::vector<std::byte> binary(bytes);
  GANTRY_TRY(device.check(device.table().module_binary(module, binary.data(), &bytes)));
  return cache.store(key, binary);
}

}  // namespace

Status load_through_cache(DeviceHandle& device, Bytes image, gantry_module** module) {
  const gantry_plugin_table& table = device.table();
  auto build = [&] {
    return device.check(table.module_load(device.get(), image.data(), image.size(), module));
  };
  const std::optional<DiskCache> cache =
      table.module_build_key != nullptr ? DiskCache::for_modules(settings()) : std::nullopt;
  if (!cache) {
    return build();
  }
  const Digest key = DiskCache::key_for(table.module_build_key(device.get()), image);
  const Status loaded = load_entry(*cache, key, device, image, module);
  if (loaded.ok()) {
    log(GANTRY_LOG_DEBUG, "device {}: module cache hit: {}", device.number(),
        in_quotes(cache->path_of(key)));
    return {};
  }
  log(loaded.is(GANTRY_ERROR_NOT_FOUND) ? GANTRY_LOG_DEBUG : GANTRY_LOG_INFO,
      "device {}: module cache miss: {}", device.number(), loaded.message());
  GANTRY_TRY(device.health());
  GANTRY_TRY(build());

  const Status stored = store_entry(*cache, key, device, *module);
  if (!stored.ok() && !stored.is(GANTRY_ERROR_UNSUPPORTED)) {
    // Homes are often read-only on compute nodes, so only a folder that the user chose warns.
    static constinit std::atomic<bool> warned = false;
    const bool warns = settings().is_set(Setting::kModuleCache) && !warned.exchange(true);
    log(warns ? GANTRY_LOG_WARN : GANTRY_LOG_INFO,
        "the module cache cannot keep a binary, so the next run will compile it again: {}",
        stored.message());
  }
  return {};
}

}  // namespace gantry
