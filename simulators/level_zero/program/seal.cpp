#include "simulators/level_zero/program/seal.h"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace gantry::sim::ze {
namespace {

constexpr size_t kDigestLength = 32;

}  // namespace

std::string digest(std::string_view bytes) {
  XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string seal(std::string_view contents) {
  return digest(contents).append(contents);
}

std::optional<std::string_view> unseal(std::string_view sealed) {
  if (sealed.size() < kDigestLength || !sealed.starts_with(digest(sealed.substr(kDigestLength)))) {
    return std::nullopt;
  }
  return sealed.substr(kDigestLength);
}

}  // namespace gantry::sim::ze
