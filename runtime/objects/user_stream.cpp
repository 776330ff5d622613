#include "runtime/objects/user_stream.h"

namespace gantry {
namespace {

// Several of the largest arguments, or hundreds of usual ones.
constexpr size_t kMostKeptBytes = 8 * kMiB;

}  // namespace

Status UserStream::synchronize() {
  GANTRY_ASSIGN(const gantry_ticket end, mark());
  GANTRY_TRY(reach(end));
  release_up_to(end);
  return {};
}

Status UserStream::make_room(size_t bytes) {
  while (true) {
    std::unique_lock lock(kept_mutex_);
    if (kept_.empty()) {
      return {};
    }
    const gantry_ticket oldest = kept_.front().ticket;
    const bool has_room = kept_bytes_ + bytes <= kMostKeptBytes;
    lock.unlock();

    GANTRY_ASSIGN(const bool is_over, has_reached(oldest));
    if (!is_over && has_room) {
      return {};
    }
    GANTRY_TRY(is_over ? Status() : reach(oldest));
    release_up_to(oldest);
  }
}

void UserStream::keep_until(gantry_ticket ticket, std::unique_ptr<StagedArguments> arguments) {
  std::scoped_lock lock(kept_mutex_);
  kept_bytes_ += arguments->bytes();
  kept_.push_back({ticket, std::move(arguments)});
}

void UserStream::release_up_to(gantry_ticket reached) {
  // They go after the lock does, because a vendor's free may wait for the device.
  std::vector<Kept> finished;
  std::scoped_lock lock(kept_mutex_);
  for (; !kept_.empty() && kept_.front().ticket <= reached; kept_.pop_front()) {
    kept_bytes_ -= kept_.front().arguments->bytes();
    finished.push_back(std::move(kept_.front()));
  }
}

}  // namespace gantry
