// The file of a trace, in the JSON form of Chrome's Trace Event Format. Not thread-safe.
//
// Events are buffered. After each flush the file is a whole JSON document, so a program that is
// killed loses only its last events.
#pragma once

#include <memory>
#include <string>

#include "support/file.h"

namespace gantry {

class TraceFile {
 public:
  // If another process is writing to `path`, as a parent may be, this one's id joins the name.
  static Result<std::unique_ptr<TraceFile>> create(const std::string& path);

  // `event` is a JSON object.
  void add(std::string_view event);
  // After a failure it warns, keeps what was written before, and drops all later events.
  void flush();

 private:
  TraceFile(std::string path, int descriptor) : path_(std::move(path)), file_(descriptor) {}
  Status write_at_end(const std::string& text);

  const std::string path_;
  const File file_;
  std::string buffer_;
  uint64_t end_ = 0;  // where the closing brackets are
  bool has_events_ = false;
  bool has_failed_ = false;
};

}  // namespace gantry
