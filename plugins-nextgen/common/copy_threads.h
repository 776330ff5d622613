// memcpy shared among a few threads, because one core cannot keep a GPU's link busy.
//
// Any thread may call anything here. The helpers start on first need, stay within the process's
// affinity, sleep when idle and are never joined. They serve one caller at a time; the others copy
// alone meanwhile.
#pragma once

#include <cstddef>

namespace gantry {

// How many threads, the caller included, share a large copy.
size_t copy_thread_count();

// Who reads the destination next. A device reads faster what is not in the processor's caches.
enum class Reader { kHost, kDevice };

void parallel_memcpy(void* to, const void* from, size_t bytes, Reader reader);

}  // namespace gantry
