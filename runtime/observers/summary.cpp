// GANTRY_SUMMARY: totals by kernel and by variable, written at exit.
#include <unistd.h>

#include <algorithm>

#include "runtime/observers/activity.h"
#include "runtime/observers/profilers.h"
#include "runtime/observers/repeated_copies.h"
#include "support/log.h"
#include "support/names.h"
#include "support/settings.h"
#include "support/system/fork.h"
#include "support/text.h"

namespace gantry {
namespace {

constexpr size_t kMostRows = 20;

std::string format_time(Duration time) {
  const double microseconds = time.count() / 1e3;
  if (microseconds < 1e3) {
    return fmt::format("{:.1f} us", microseconds);
  }
  return microseconds < 1e6 ? fmt::format("{:.2f} ms", microseconds / 1e3)
                            : fmt::format("{:.2f} s", microseconds / 1e6);
}

struct Totals {
  uint64_t count = 0;
  Duration time{};
  uint64_t bytes_in = 0;
  uint64_t bytes_out = 0;

  void add_bytes(const Operation& copy) {
    (copy.to.device != nullptr ? bytes_in : bytes_out) += copy.bytes;
  }
  void add_time(const Operation& operation) {
    ++count;
    time += operation.span.end - operation.span.begin;
  }
};

using Table = std::map<std::string, Totals>;

// The names come last, since they may be of any length.
std::string format_table(const Table& table, const char* counted, const char* named) {
  auto row = [](const auto&... cells) {
    return fmt::format("\n  {:>11} {:>9} {:>12} {:>12}  {}", cells...);
  };
  std::vector<std::pair<std::string, Totals>> rows(table.begin(), table.end());
  std::ranges::sort(rows, std::greater(), [](const auto& each) { return each.second.time; });
  std::string text = row("device time", counted, "to device", "from device", named);
  for (const auto& [name, totals] : std::span(rows).first(std::min(rows.size(), kMostRows))) {
    text += row(format_time(totals.time), totals.count, format_size(totals.bytes_in),
                format_size(totals.bytes_out), name);
  }
  if (rows.size() > kMostRows) {
    text += fmt::format("\n  and {} more, which took less time", rows.size() - kMostRows);
  }
  return text + "\n";
}

class Summary final : public Observer {
 public:
  bool is_interested() override { return getpid() == process_; }

  // By the end of the construct, a download may have changed the host's bytes.
  void operation_begins(Activity& activity, Operation& operation) override {
    if (operation.to.device != nullptr) {
      compare_with_last_copy(activity, operation);
    }
  }

  void activity_ends(Activity& activity) override {
    for (const Operation& operation : activity.operations) {
      if (operation.to.device == nullptr) {
        compare_with_last_copy(activity, operation);
      }
    }
    const Subject& subject = activity.subject;
    std::scoped_lock lock(mutex_);
    const auto launch =
        std::ranges::find(activity.operations, Operation::Kind::kKernel, &Operation::kind);
    Totals* kernel =
        launch != activity.operations.end() ? &kernels_[describe_kernel(launch->name)] : nullptr;
    for (const Operation& operation : activity.operations) {
      if (operation.kind == Operation::Kind::kKernel) {
        kernel->add_time(operation);
      } else if (operation.kind == Operation::Kind::kCopy && operation.device() != nullptr) {
        lacks_names_ |= subject.construct && subject.source.empty();
        Totals& variable = variables_[subject.construct ? label_of(operation) : subject.title];
        variable.add_time(operation);
        variable.add_bytes(operation);
        if (kernel != nullptr) {
          kernel->add_bytes(operation);
        }
      }
    }
  }

  void print() {
    if (!is_interested()) {
      return;
    }
    std::scoped_lock lock(mutex_);
    std::string text = fmt::format("summary of {}", format_time(Clock::now() - started_));
    text += kernels_.empty() ? "\n  No kernel ran on a device.\n"
                             : format_table(kernels_, "launches", "kernel");
    text += variables_.empty() ? "" : format_table(variables_, "copies", "variable");
    const std::vector<std::string> advice = repeats_.advice();
    for (size_t i = 0; i < std::min(advice.size(), kMostRows); ++i) {
      text += "\n  " + advice[i];
    }
    text += lacks_names_ ? "\n  Build with -g to see names and source lines." : "";
    log_always(GANTRY_LOG_INFO, "{}", trim(text));
  }

 private:
  void compare_with_last_copy(const Activity& activity, const Operation& operation) {
    if (operation.is_due_to_mapping) {
      const DiskCache::Digest contents = RepeatedCopies::fingerprint(operation);
      std::scoped_lock lock(mutex_);
      repeats_.note(operation, contents, activity.subject.source);
    }
  }

  const pid_t process_ = getpid();
  const Clock::time_point started_ = Clock::now();

  ForkSafeMutex mutex_;  // guards what follows
  Table kernels_;
  Table variables_;
  RepeatedCopies repeats_;
  bool lacks_names_ = false;
};

constinit Summary* summary = nullptr;

}  // namespace

void print_summary() {
  if (summary != nullptr) {
    summary->print();
  }
}

void start_summary() {
  if (settings().is_on(Setting::kSummary)) {
    summary = new Summary;
    summary->start_observing();
  }
}

}  // namespace gantry
