// Writes a file so that a reader finds the old one or all of the new one, never a part.
//
// Any thread may call anything here, and processes on several machines may write one path at once.
#pragma once

#include <sys/types.h>

#include <initializer_list>
#include <string>

#include "support/bytes.h"
#include "support/status.h"

namespace gantry {

// Writes PATH.SUFFIX and renames it, so a link at `path` is replaced and not followed. A failure
// leaves no file behind. There is no fsync, so a crash of the machine may.
Status replace_file(const std::string& path, std::initializer_list<Bytes> parts, mode_t mode);

// For a path that the user chose. A link, or a device such as /dev/null, is written in place.
Status save_file(const std::string& path, std::string_view contents);

// Fails if writing that much would end the process with SIGXFSZ, even in a file in memory.
Status check_file_size(uint64_t bytes);

}  // namespace gantry
