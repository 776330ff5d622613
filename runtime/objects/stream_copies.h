// The copies and fills that a program puts on a stream. Any thread may call anything here.
//
// Each reads and writes in its turn. What the stream's own queue cannot reach is not staged ahead:
// that would read the host's bytes before earlier work had written them, and a stream that waits
// for an event would keep staging buffers from the work that signals it. The caller waits instead.
#pragma once

#include "runtime/objects/user_stream.h"
#include "support/address_range.h"

namespace gantry {

// `routine` is the name that profilers show. The rest is as gantry.h says, and no row is empty.
Status copy_on_stream(UserStream& stream, const char* routine, const Transfer::Rect& rect,
                      uint32_t transfer_flags);
Status fill_on_stream(UserStream& stream, const char* routine, const Transfer::Rect& rect,
                      uint8_t value, uint32_t transfer_flags);
Status prefetch_on_stream(UserStream& stream, AddressRange range, bool to_host);

}  // namespace gantry
