// Decides which command runs next, and runs it. Any that may legally run can be chosen.
//
// It has no thread and never blocks: work happens only in step(), which the Engine calls.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "simulators/common/random.h"
#include "simulators/level_zero/machine/history.h"

namespace gantry::sim::ze {

class Scheduler {
 public:
  enum class Step { kFinishedOne, kWorked, kOnlySpun };

  explicit Scheduler(const AddressSpace& space);

  std::shared_ptr<Submission> submit(Stream& stream, std::shared_ptr<const Command> command);
  void signal_from_host(Signal& signal);

  // A command on the stream's engine that waits for an event that no submitted command will signal.
  // It is the stream's own or another stream's, as `is_own` says. Null if there is none.
  const Submission* find_held(const Stream& stream, bool is_own) const;

  bool has_ready_work() const { return !ready_.empty(); }
  // Runs a command, or a kernel for a short while. There is ready work.
  Step step();

  // The host has found the signal set. `waited` tells a wait from a query.
  void observe(const Signal& signal, bool waited);
  // The host has waited for these, all finished, in the name of their whole stream.
  void observe(const Stream& stream, const std::deque<std::shared_ptr<Submission>>& submissions);
  // Writes out what the stream's finished kernels printed.
  void flush_output(const Stream& stream);

 private:
  // Intel's driver holds it until the host waits for the kernel's own event, or for its stream.
  struct Output {
    uint64_t submission;
    uint64_t stream;
    std::string text;
  };

  void order_in_stream(Stream& stream, const std::shared_ptr<Submission>& submission);
  void pass_waits(Submission& submission);
  void set(Signal& signal, const Knowledge& knowledge);
  void reset_from_device(const Submission& submission, Signal& signal);
  Step advance_kernel(Submission& submission, const Dispatch& dispatch);
  void finish(Submission& submission);
  void lose(Device& root, std::string_view cause);
  void tell_host(const Knowledge& knowledge);
  void stop_watching_sources(const RangeSet* written);
  template <class Predicate>
  void flush_output_if(Predicate is_due);

  const AddressSpace& space_;
  History history_;
  Random random_;
  uint64_t submitted_ = 0;
  std::map<uint64_t, std::shared_ptr<Submission>> unfinished_;
  std::vector<std::shared_ptr<Submission>> maybe_held_;
  std::vector<Submission*> ready_;
  std::vector<Output> outputs_;
};

}  // namespace gantry::sim::ze
