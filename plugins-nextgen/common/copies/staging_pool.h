// A device's large pinned buffers, through which pageable memory is copied a chunk at a time.
//
// Buffers are made on demand, up to the limit. Beyond it, and for a queue that already has a full
// pipeline, `take` waits for the oldest. Any thread may call it.
#pragma once

#include <deque>
#include <mutex>

#include "plugins-nextgen/common/memory/allocator.h"
#include "plugins-nextgen/common/queues/queue.h"

namespace gantry {

class StagingPool {
  struct Buffer;

 public:
  static constexpr size_t kBufferBytes = 4 * kMiB;

  // While it lives, the buffer is its borrower's. After that, the buffer is free once the queue has
  // passed all that was submitted meanwhile.
  class Loan {
   public:
    Loan() = default;
    Loan(Loan&& other) noexcept { *this = std::move(other); }
    Loan& operator=(Loan&& other) noexcept;
    ~Loan();

    std::byte* data() const;

   private:
    friend StagingPool;
    Loan(StagingPool& pool, Buffer& buffer, Queue& queue)
        : pool_(&pool), buffer_(&buffer), queue_(&queue) {}

    StagingPool* pool_ = nullptr;
    Buffer* buffer_ = nullptr;
    Queue* queue_ = nullptr;
  };

  StagingPool(Allocator& pinned, size_t limit_bytes);
  ~StagingPool();

  // A thread holds one loan at a time. The queue is a `Stream`'s, and so lasts as long as the pool.
  Result<Loan> take(Queue& queue);

 private:
  struct Buffer {
    Allocator::Block block;
    Fence busy_until;
    uint64_t returned_at = 0;
    bool on_loan = false;
  };

  Buffer* choose(const Queue& queue);

  Allocator& pinned_;
  const size_t most_buffers_;
  std::mutex mutex_;
  std::deque<Buffer> buffers_;
  uint64_t clock_ = 0;
};

}  // namespace gantry
