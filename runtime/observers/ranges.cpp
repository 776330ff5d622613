// NVTX_INJECTION64_PATH: a range for each activity while its thread is at it, and within that one
// for submitting each kernel and copy. The tool ties the device's work to those, and times it.
#include <unistd.h>

#include "runtime/observers/activity.h"
#include "runtime/observers/nvtx_tool.h"
#include "runtime/observers/profilers.h"
#include "support/log.h"
#include "support/names.h"

namespace gantry {
namespace {

bool has_range(const Operation& operation) {
  return operation.kind == Operation::Kind::kKernel || operation.kind == Operation::Kind::kCopy ||
         operation.kind == Operation::Kind::kFill;
}

class Ranges final : public Observer {
 public:
  explicit Ranges(NvtxTool tool) : tool_(tool) {}

  // The child of a fork has none of the tool's threads.
  bool is_interested() override { return getpid() == process_; }
  bool needs_times() override { return false; }

  void activity_begins(Activity& activity) override {
    const Subject& subject = activity.subject;
    tool_.push_range(subject.source.empty()
                         ? subject.title
                         : fmt::format("{} ({})", subject.title, subject.source));
  }
  void activity_leaves_thread(Activity& /*activity*/) override { tool_.pop_range(); }
  void activity_ends(Activity& /*activity*/) override {}

  void operation_begins(Activity& /*activity*/, Operation& operation) override {
    if (has_range(operation)) {
      tool_.push_range(operation.kind == Operation::Kind::kKernel ? describe_kernel(operation.name)
                                                                  : describe_transfer(operation));
    }
  }
  void operation_submitted(Activity& /*activity*/, Operation& operation) override {
    if (has_range(operation)) {
      tool_.pop_range();
    }
  }

 private:
  const NvtxTool tool_;
  const pid_t process_ = getpid();
};

}  // namespace

void start_ranges() {
  const char* library = secure_getenv("NVTX_INJECTION64_PATH");
  if (library == nullptr || *library == '\0') {
    return;
  }
  const Result<NvtxTool> tool = NvtxTool::attach(library, "Gantry");
  if (tool.ok()) {
    (new Ranges(*tool))->start_observing();
  } else {
    // A tool that was not asked for ranges may decline them.
    log(tool.status().is(GANTRY_ERROR_UNSUPPORTED) ? GANTRY_LOG_INFO : GANTRY_LOG_WARN,
        "NVTX_INJECTION64_PATH: {}; there will be no ranges", tool.status().message());
  }
}

}  // namespace gantry
