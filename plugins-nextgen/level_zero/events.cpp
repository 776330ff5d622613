#include "plugins-nextgen/level_zero/events.h"

namespace gantry::level_zero {
namespace {

constexpr uint32_t kBatchSize = 32;

}  // namespace

EventPool::Reference::Reference(Event* event) : event_(event) {
  if (event_ != nullptr) {
    ++event_->references;
  }
}

EventPool::Reference::~Reference() {
  if (event_ != nullptr && --event_->references == 0) {
    std::scoped_lock lock(event_->pool->mutex_);
    event_->pool->idle(event_->scope).push_back(event_);
  }
}

EventPool::~EventPool() {
  for (const Event& event : events_) {
    ze.zeEventDestroy(event.handle);
  }
  for (ze_event_pool_handle_t batch : batches_) {
    ze.zeEventPoolDestroy(batch);
  }
  for (uint64_t* words : word_batches_) {
    ze.zeMemFree(context_, words);
  }
}

Result<EventReference> EventPool::take(Scope scope) {
  std::unique_lock lock(mutex_);
  if (idle(scope).empty()) {
    GANTRY_TRY(grow(scope));
  }
  Reference event(idle(scope).back());
  idle(scope).pop_back();
  lock.unlock();
  GANTRY_TRY(ZE_CALL(zeEventHostReset, event.get()));
  return event;
}

Result<uint64_t*> EventPool::word_of(Event& event) {
  std::scoped_lock lock(mutex_);
  if (event.word != nullptr) {
    return event.word;
  }
  if (words_given_ == word_batches_.size() * kBatchSize) {
    const ze_host_mem_alloc_desc_t descriptor = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    void* words = nullptr;
    GANTRY_TRY(ZE_CALL(zeMemAllocHost, context_, &descriptor, kBatchSize * sizeof(uint64_t),
                       alignof(uint64_t), &words));
    word_batches_.push_back(static_cast<uint64_t*>(words));
  }
  return event.word = word_batches_.back() + words_given_++ % kBatchSize;
}

// It fills the last batch, which an earlier failure may have left unfinished.
Status EventPool::grow(Scope scope) {
  if (events_.size() == batches_.size() * kBatchSize) {
    // The host queries and resets events of either scope.
    const ze_event_pool_desc_t batch_descriptor = {
        .stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
        .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE | flags_,
        .count = kBatchSize};
    ze_event_pool_handle_t batch = nullptr;
    GANTRY_TRY(ZE_CALL(zeEventPoolCreate, context_, &batch_descriptor, 1, &device_, &batch));
    batches_.push_back(batch);
  }

  const ze_event_scope_flags_t caches =
      scope == Scope::kHost ? ZE_EVENT_SCOPE_FLAG_HOST : ZE_EVENT_SCOPE_FLAG_DEVICE;
  for (uint32_t index = events_.size() % kBatchSize; index < kBatchSize; ++index) {
    const ze_event_desc_t descriptor = {
        .stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .index = index, .signal = caches, .wait = caches};
    ze_event_handle_t handle = nullptr;
    GANTRY_TRY(ZE_CALL(zeEventCreate, batches_.back(), &descriptor, &handle));
    idle(scope).push_back(&events_.emplace_back(this, handle, scope));
  }
  return {};
}

}  // namespace gantry::level_zero
