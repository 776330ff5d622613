#include "plugins-nextgen/common/copies/staging_pool.h"

#include <algorithm>

namespace gantry {
namespace {

// One being filled or emptied by the host, one on the link, and two to absorb jitter.
constexpr size_t kPipelineDepth = 4;

}  // namespace

StagingPool::Loan& StagingPool::Loan::operator=(Loan&& other) noexcept {
  std::swap(pool_, other.pool_);
  std::swap(buffer_, other.buffer_);
  std::swap(queue_, other.queue_);
  return *this;
}

StagingPool::Loan::~Loan() {
  if (pool_ != nullptr) {
    std::scoped_lock lock(pool_->mutex_);
    buffer_->busy_until = queue_->end();
    buffer_->returned_at = ++pool_->clock_;
    buffer_->on_loan = false;
  }
}

std::byte* StagingPool::Loan::data() const {
  return static_cast<std::byte*>(buffer_->block.address);
}

StagingPool::StagingPool(Allocator& pinned, size_t limit_bytes)
    : pinned_(pinned), most_buffers_(std::max<size_t>(limit_bytes / kBufferBytes, 1)) {}

StagingPool::~StagingPool() {
  for (const Buffer& buffer : buffers_) {
    pinned_.release(buffer.block);
  }
}

// Null if every buffer is on loan.
StagingPool::Buffer* StagingPool::choose(const Queue& queue) {
  Buffer* oldest = nullptr;
  Buffer* oldest_own = nullptr;
  size_t own = 0;
  auto keep_older = [](Buffer*& kept, Buffer& buffer) {
    if (kept == nullptr || buffer.returned_at < kept->returned_at) {
      kept = &buffer;
    }
  };
  for (Buffer& buffer : buffers_) {
    if (buffer.on_loan) {
      continue;
    }
    if (buffer.busy_until.known_passed()) {
      return &buffer;
    }
    keep_older(oldest, buffer);
    if (buffer.busy_until.queue == &queue) {
      keep_older(oldest_own, buffer);
      ++own;
    }
  }
  if (own < kPipelineDepth && buffers_.size() < most_buffers_) {
    return &buffers_.emplace_back();
  }
  // Another queue's buffer may be stuck behind a long kernel.
  return oldest_own != nullptr ? oldest_own : oldest;
}

Result<StagingPool::Loan> StagingPool::take(Queue& queue) {
  std::unique_lock lock(mutex_);
  Buffer* buffer = choose(queue);
  for (; buffer == nullptr; buffer = choose(queue)) {
    lock.unlock();
    std::this_thread::yield();
    lock.lock();
  }
  buffer->on_loan = true;
  lock.unlock();

  Loan loan(*this, *buffer, queue);
  GANTRY_TRY(buffer->busy_until.wait());
  if (buffer->block.address == nullptr) {
    GANTRY_ASSIGN(buffer->block, pinned_.allocate(kBufferBytes, GANTRY_MAX_ALIGNMENT));
  }
  return loan;
}

}  // namespace gantry
