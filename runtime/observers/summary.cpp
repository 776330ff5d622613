// GANTRY_SUMMARY: totals by kernel and by variable, written at exit.
#include <unistd.h>

#include <algorithm>

#include "plugins-nextgen/common/queues/waiting_time.h"
#include "runtime/observers/kernel_table.h"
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

std::vector<std::string> names_of_longest(const Table& table) {
  std::vector<std::string> names;
  std::ranges::transform(table, std::back_inserter(names), &Table::value_type::first);
  std::ranges::sort(names, std::greater(), [&](const auto& name) { return table.at(name).time; });
  names.resize(std::min(names.size(), kMostRows));
  return names;
}

// The names come last, since they may be of any length.
std::string format_table(const Table& table, const char* counted, const char* named) {
  auto row = [](const auto&... cells) {
    return fmt::format("\n  {:>11} {:>9} {:>12} {:>12}  {}", cells...);
  };
  std::string text = row("device time", counted, "to device", "from device", named);
  for (const std::string& name : names_of_longest(table)) {
    const Totals& totals = table.at(name);
    text += row(format_time(totals.time), totals.count, format_size(totals.bytes_in),
                format_size(totals.bytes_out), name);
  }
  if (table.size() > kMostRows) {
    text += fmt::format("\n  and {} more, which took less time", table.size() - kMostRows);
  }
  return text + "\n";
}

class Summary final : public Observer {
 public:
  bool is_interested() override { return getpid() == process_; }

  void kernel_is_launched(Activity& activity, const Launch& launch, DeviceHandle& device) override {
    const Subject& subject = activity.subject;
    activity.launch_facts =
        LaunchFacts::of(launch, device, subject.construct ? &subject.request : nullptr);
  }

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
    Totals* kernel = nullptr;
    if (launch != activity.operations.end()) {
      const std::string name = describe_kernel(launch->name);
      kernel = &kernels_[name];
      kernel->add_time(*launch);
      launches_.add(name, activity, *launch);
    }
    for (const Operation& operation : activity.operations) {
      if (operation.kind == Operation::Kind::kCopy && operation.device() != nullptr) {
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
    const Waiting::Totals waited = Waiting::totals();
    std::string text = fmt::format("summary of {}, with {} in {} wait{} for a device",
                                   format_time(Clock::now() - started_), format_time(waited.time),
                                   waited.waits, waited.waits == 1 ? "" : "s");
    const std::vector<std::string> longest = names_of_longest(kernels_);
    text += kernels_.empty()
                ? "\n  No kernel ran on a device.\n"
                : format_table(kernels_, "launches", "kernel") + launches_.format(longest);
    text += variables_.empty() ? "" : format_table(variables_, "copies", "variable");
    text += launches_.advice(longest);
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
  KernelTable launches_;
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
    Waiting::start_counting();
  }
}

}  // namespace gantry
