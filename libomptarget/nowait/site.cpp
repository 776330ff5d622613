#include "libomptarget/nowait/site.h"

#include <array>
#include <map>
#include <set>

#include "support/bytes.h"
#include "support/system/fork.h"

namespace gantry {
namespace {

// No entry is removed.
struct Sites {
  ForkSafeMutex mutex;
  std::map<Site::Key, Site> known;
  std::set<SavedValues::Places> places;  // so that a library that is opened again adds none
};

Sites& sites() {
  static auto* const instance = new Sites;
  return *instance;
}

// The last site that was found, for each hash of a key. Its size is a prime.
constinit std::array<std::atomic<Site*>, 61> recent{};

}  // namespace

Site& Site::of(Key key) {
  const uintptr_t hash = reinterpret_cast<uintptr_t>(key.first) + as_address(key.second);
  std::atomic<Site*>& last = recent[hash % recent.size()];
  Site* site = last.load(std::memory_order_acquire);
  if (site == nullptr || site->key_ != key) {
    std::scoped_lock lock(sites().mutex);
    site = &sites().known.try_emplace(key, key).first->second;
    last.store(site, std::memory_order_release);
  }
  return *site;
}

void Site::forget_all() {
  std::scoped_lock lock(sites().mutex);
  for (auto& [key, site] : sites().known) {
    site.knowledge = Knowledge::kNone;
    site.places_ = nullptr;
  }
}

const SavedValues::Places* Site::learn(SavedValues::Places places) {
  std::scoped_lock lock(sites().mutex);
  return places_ = &*sites().places.insert(std::move(places)).first;
}

}  // namespace gantry
