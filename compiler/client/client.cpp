#include "compiler/client/client.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>

#include "support/file.h"
#include "support/system/child.h"
#include "support/text.h"

namespace gantry::compiler {
namespace {

// The limit holds for a file in memory too.
Status check_size(std::string_view contents) {
  if (contents.size() > largest_file()) {
    return error(GANTRY_ERROR_FAILED, "a file of {} would exceed the limit of `ulimit -f`",
                 format_size(contents.size()));
  }
  return {};
}

Status write_to(const std::string& path, int flags, std::string_view contents) {
  constexpr mode_t kReadAndWrite = 0666;
  const File file(open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, kReadAndWrite));
  const bool written = file.get() >= 0 && file.transfer_all(std::span(contents), write);
  return written ? Status() : system_failure(path);
}

}  // namespace

Result<Compilation> compile(const Request& request, const std::string& tool_folder) {
  std::string tool = tool_folder + "/gantry-rtc";
  if (access(tool.c_str(), X_OK) != 0) {
    tool = "gantry-rtc";
  }
  const std::string record = encode(request);
  GANTRY_TRY(check_size(record));
  Result<ChildOutcome> ran = run_child({tool, "--serve"}, {.input = record});
  GANTRY_TRY(ran.status().within("there is no compiler"));
  if (ran->output.empty()) {
    return error(GANTRY_ERROR_FAILED, "gantry-rtc gave no reply: {}", ran->describe_end());
  }
  Result<Reply> reply = decode<Reply>(bytes_of(ran->output));
  if (!reply.ok()) {
    return error(GANTRY_ERROR_FAILED, "{}: {}", tool, reply.status().message());
  }
  if (reply->code != GANTRY_SUCCESS) {
    return Status(static_cast<gantry_error_code>(reply->code), reply->message);
  }
  return std::move(reply->compilation);
}

Status save(std::string_view contents, const std::string& path) {
  GANTRY_TRY(check_size(contents));
  // Renaming would replace a link, or a device such as /dev/null.
  if (struct stat old{}; lstat(path.c_str(), &old) == 0 && !S_ISREG(old.st_mode)) {
    return write_to(path, O_CREAT | O_TRUNC, contents);
  }
  // Processes on several machines may save to one path at once.
  static constinit std::atomic<uint64_t> serial = 0;
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  const std::string unfinished = fmt::format("{}.{}-{}-{}", path, getpid(), serial++, now.tv_nsec);
  Status saved = write_to(unfinished, O_CREAT | O_EXCL, contents);
  if (saved.ok() && rename(unfinished.c_str(), path.c_str()) != 0) {
    saved = system_failure(path);
  }
  if (!saved.ok()) {
    unlink(unfinished.c_str());
  }
  return saved;
}

}  // namespace gantry::compiler
