#include "runtime/objects/handles.h"

#include <mutex>
#include <unordered_map>

#include "support/system/fork.h"

namespace gantry {
namespace {

// A front end may pass an id off as a pointer, and give small numbers meanings of their own.
constexpr uint64_t kFirstId = 256;

struct Table {
  struct Entry {
    const HandleKind* kind;
    std::shared_ptr<void> object;
  };

  ForkSafeMutex mutex;
  std::unordered_map<uint64_t, Entry> entries;
  uint64_t last_id = kFirstId - 1;
};

Table& table() {
  static auto* const instance = new Table;
  return *instance;
}

}  // namespace

uint64_t add_handle(const HandleKind& kind, std::shared_ptr<void> object) {
  Table& handles = table();
  std::scoped_lock lock(handles.mutex);
  handles.entries.emplace(++handles.last_id, Table::Entry{&kind, std::move(object)});
  return handles.last_id;
}

Result<std::shared_ptr<void>> look_up_handle(const HandleKind& kind, uint64_t id, bool release) {
  Table& handles = table();
  std::scoped_lock lock(handles.mutex);
  auto found = handles.entries.find(id);
  if (found == handles.entries.end()) {
    const bool was_made = id >= kFirstId && id <= handles.last_id;
    return error(GANTRY_ERROR_INVALID_HANDLE, "the {} handle {}", kind.noun,
                 was_made ? "has been released" : "was never made");
  }
  if (found->second.kind != &kind) {
    return error(GANTRY_ERROR_INVALID_HANDLE, "the {} handle is that of a {}", kind.noun,
                 found->second.kind->noun);
  }
  std::shared_ptr<void> object = found->second.object;
  if (release) {
    handles.entries.erase(found);
  }
  return object;
}

}  // namespace gantry
