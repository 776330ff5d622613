#include "runtime/observers/trace_file.h"

#include <fcntl.h>
#include <sys/file.h>

#include "support/log.h"
#include "support/rank.h"

namespace gantry {
namespace {

constexpr std::string_view kOpening =
    R"({"displayTimeUnit":"ns","metadata":{"gantry_trace_version":1},"traceEvents":[)";
constexpr std::string_view kClosing = "\n]}\n";
constexpr size_t kBufferBytes = 256 * kKiB;

}  // namespace

Result<std::unique_ptr<TraceFile>> TraceFile::create(const std::string& path) {
  std::unique_ptr<TraceFile> trace;
  for (const std::string& name : {path, with_label(path, fmt::format("pid{}", getpid()))}) {
    // It does not wait for a reader if the name is that of a pipe.
    const int descriptor = open(name.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    if (descriptor < 0) {
      return system_failure(name);
    }
    trace.reset(new TraceFile(name, descriptor));
    // Some clusters' file systems have no locks, and give another error.
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
      break;
    }
  }
  if (ftruncate(trace->file_.get(), 0) != 0) {
    return system_failure(trace->path_);
  }
  GANTRY_TRY(trace->write_at_end(std::string(kOpening)));
  return trace;
}

Status TraceFile::write_at_end(const std::string& text) {
  const std::string whole = text + std::string(kClosing);
  errno = EFBIG;
  if (end_ + whole.size() > largest_file() || lseek(file_.get(), end_, SEEK_SET) < 0 ||
      !file_.transfer_all(std::span(whole), write)) {
    return system_failure(path_);
  }
  end_ += text.size();
  return {};
}

void TraceFile::add(std::string_view event) {
  buffer_ += std::exchange(has_events_, true) ? ",\n" : "\n";
  buffer_ += event;
  if (buffer_.size() >= kBufferBytes) {
    flush();
  }
}

void TraceFile::flush() {
  if (!has_failed_ && !buffer_.empty()) {
    if (const Status written = write_at_end(buffer_); !written.ok()) {
      has_failed_ = true;
      log(GANTRY_LOG_WARN, "LIBOMPTARGET_PROFILE: {}; the trace ends here", written.message());
      if (ftruncate(file_.get(), end_) == 0) {
        std::ignore = write_at_end("");
      }
    }
  }
  buffer_.clear();
}

}  // namespace gantry
