// Text on its way to stdout and stderr, in order.
//
// It never waits for a stream's lock, because the thread that holds that may itself be waiting for
// the kernel whose text this is. The backlog grows instead. One thread at a time calls it.
#pragma once

#include <atomic>
#include <cstdio>
#include <deque>
#include <string>

namespace gantry {

class TextBacklog {
 public:
  // Tries to write whenever enough has gathered.
  void add(std::FILE* stream, std::string_view text);
  // Writes and flushes as far as the locks are free. True if nothing is left.
  bool try_write();
  // Whether some backlog has a stream's lock. Unlike the program, it is sure to let go unaided.
  static bool is_any_writing() { return writing > 0; }

 private:
  struct Chunk {
    std::FILE* stream;
    std::string text;
  };

  static inline constinit std::atomic<int> writing = 0;
  std::deque<Chunk> chunks_;
};

}  // namespace gantry
