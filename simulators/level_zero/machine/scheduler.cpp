#include "simulators/level_zero/machine/scheduler.h"

#include <cstdio>

#include "simulators/common/counter.h"
#include "simulators/common/virtual_memory.h"
#include "simulators/level_zero/executor/imports.h"
#include "simulators/level_zero/rules.h"
#include "support/system/disk_cache.h"

namespace gantry::sim::ze {
namespace {

Counter kernels("kernel");

// Of a long source, only this much at each end is watched.
constexpr size_t kWatchedBytes = 16 * kKiB;

// Zero if the source is not there.
std::array<uint64_t, 2> digest_of(Bytes source) {
  if (!host_has_mapped(as_address(source.data()), source.size())) {
    return {};
  }
  size_t part = std::min(source.size(), kWatchedBytes);
  return {DiskCache::hash(source.first(part))[0], DiskCache::hash(source.last(part))[0]};
}

void follow(Submission& later, Submission& earlier) {
  if (earlier.is_finished) {
    later.knowledge.add(earlier.knowledge);
  } else {
    earlier.successors.push_back(&later);
    ++later.unfinished_predecessors;
  }
}

bool is_held(const Submission& submission) {
  return !submission.is_finished && !submission.is_seen &&
         std::ranges::any_of(submission.command->waits,
                             [](const auto& signal) { return !signal->will_be_signalled; });
}

void run_action(const Submission& submission) {
  const Command& command = *submission.command;
  if (submission.source_digest && *submission.source_digest != digest_of(command.source)) {
    broken(kCopySourceChanged, "the source of {}, at {}, changed after the append", command.name,
           static_cast<const void*>(command.source.data()));
  }
  if (command.action) {
    command.action();
  }
}

}  // namespace

Scheduler::Scheduler(const AddressSpace& space)
    : space_(space), history_(space), random_(options().seed, 0) {}

// ---- Submitting ---------------------------------------------------------------------------------

std::shared_ptr<Submission> Scheduler::submit(Stream& stream,
                                              std::shared_ptr<const Command> command) {
  if (const Submission* held = find_held(stream, false)) {
    broken(kEngineHeld, "{} was submitted behind {} of another list, which may wait for ever",
           command->name, held->command->name);
  }
  auto submission = std::make_shared<Submission>();
  submission->ordinal = stream.ordinal;
  submission->index = stream.index;
  submission->device = stream.device;
  submission->stream = stream.id;
  submission->number = ++submitted_;
  submission->knowledge = history_.host();
  for (const std::shared_ptr<Object>& object : command->uses) {
    submission->use(object);
  }
  if (!command->source.empty()) {
    submission->source_digest = digest_of(command->source);
  }
  if (command->reset != nullptr) {
    command->reset->will_be_signalled = false;
  }
  if (Signal* signal = command->signal.get()) {
    if (std::exchange(signal->will_be_signalled, true)) {
      broken(kEventNotReset, "{} is to signal what has been signalled already", command->name);
    }
    signal->device = stream.device;
    signal->submission = submission->number;
  }
  submission->command = std::move(command);

  maybe_held_.push_back(submission);
  std::erase_if(maybe_held_, [](const auto& each) { return !is_held(*each); });
  unfinished_.emplace(submission->number, submission);
  order_in_stream(stream, submission);
  if (submission->unfinished_predecessors == 0) {
    pass_waits(*submission);
  }
  return submission;
}

const Submission* Scheduler::find_held(const Stream& stream, bool is_own) const {
  for (const std::shared_ptr<Submission>& each : maybe_held_) {
    if ((each->stream == stream.id) == is_own && each->device == stream.device &&
        each->ordinal == stream.ordinal && each->index == stream.index && is_held(*each)) {
      return each.get();
    }
  }
  return nullptr;
}

void Scheduler::order_in_stream(Stream& stream, const std::shared_ptr<Submission>& submission) {
  const Command& command = *submission->command;
  bool is_barrier = command.order == Command::Order::kBarrier;
  if (stream.gate != nullptr) {
    follow(*submission, *stream.gate);
  }
  if (is_barrier || command.order == Command::Order::kFollowsEarlier || command.is_in_order) {
    for (const std::shared_ptr<Submission>& earlier : std::exchange(stream.open, {})) {
      follow(*submission, *earlier);
    }
  }
  if (is_barrier || command.order == Command::Order::kHoldsBackLater) {
    stream.gate = submission;
  }
  while (!stream.open.empty() && stream.open.front()->is_seen) {
    stream.open.pop_front();
  }
  stream.open.push_back(submission);
}

void Scheduler::pass_waits(Submission& submission) {
  const auto& waits = submission.command->waits;
  for (; submission.waits_passed < waits.size(); ++submission.waits_passed) {
    Signal& signal = *waits[submission.waits_passed];
    if (!signal.is_signalled) {
      signal.waiters.push_back(&submission);
      return;
    }
    submission.knowledge.add(signal.knowledge);
  }
  ready_.push_back(&submission);
}

// ---- Signals ------------------------------------------------------------------------------------

void Scheduler::set(Signal& signal, const Knowledge& knowledge) {
  signal.is_signalled = true;
  signal.knowledge = knowledge;
  signal.knowledge.flush(signal.scope);
  for (Submission* waiter : std::exchange(signal.waiters, {})) {
    pass_waits(*waiter);
  }
}

void Scheduler::signal_from_host(Signal& signal) {
  // The host may have been holding a copy back in order to fill its source.
  stop_watching_sources(nullptr);
  signal.will_be_signalled = true;
  signal.is_observed = true;
  set(signal, history_.host());
}

void Scheduler::reset_from_device(const Submission& submission, Signal& signal) {
  const Submission* user = history_.find_unordered_user(signal, submission.knowledge);
  for (const auto& [number, other] : unfinished_) {
    if (number < submission.number && uses_signal(*other, signal)) {
      user = other.get();
    }
  }
  if (user != nullptr) {
    broken(kEventInUse, "nothing orders {} after {}", submission.command->name,
           user->command->name);
  }
  signal.is_signalled = false;
  signal.is_observed = false;
}

// ---- Running ------------------------------------------------------------------------------------

Scheduler::Step Scheduler::step() {
  Submission& submission = *ready_[random_.below(ready_.size())];
  if (submission.start_tick == 0) {
    submission.start_tick = device_nanoseconds();
  }
  if (const std::optional<Dispatch>& dispatch = submission.command->dispatch) {
    return advance_kernel(submission, *dispatch);
  }
  run_action(submission);
  submission.footprint = submission.command->footprint;
  finish(submission);
  return Step::kFinishedOne;
}

Scheduler::Step Scheduler::advance_kernel(Submission& submission, const Dispatch& dispatch) {
  if (submission.launch == nullptr) {
    if (kernels.add_and_check_failure()) {
      lose(*submission.device->root, submission.command->name + " was made to fail");
      return Step::kFinishedOne;
    }
    submission.launch =
        std::make_unique<Launch>(dispatch, space_, Random(options().seed, submission.number));
  }
  Launch& launch = *submission.launch;
  Launch::State state = launch.advance();
  submission.is_spinning = state == Launch::State::kSpinning;
  if (state == Launch::State::kWorking || state == Launch::State::kSpinning) {
    return std::ranges::all_of(ready_, &Submission::is_spinning) ? Step::kOnlySpun : Step::kWorked;
  }

  if (!launch.printed().empty()) {
    outputs_.push_back({submission.number, submission.stream, std::move(launch.printed())});
  }
  if (state == Launch::State::kFaulted) {
    lose(*submission.device->root, std::string(launch.fault()));
    return Step::kFinishedOne;
  }
  submission.footprint = launch.memory().footprint();
  std::ranges::move(launch.memory().take_used(), std::back_inserter(submission.used));
  submission.launch = nullptr;
  finish(submission);
  return Step::kFinishedOne;
}

void Scheduler::finish(Submission& submission) {
  std::shared_ptr<Submission> kept = std::move(unfinished_.extract(submission.number).mapped());
  std::erase(ready_, &submission);
  const Command& command = *submission.command;
  if (!submission.footprint.synchronised.empty()) {
    stop_watching_sources(nullptr);  // the kernel may have been waiting for the host
  } else if (submission.footprint.written_for_host) {
    stop_watching_sources(&submission.footprint.writes);
  }
  if (command.reset != nullptr) {
    reset_from_device(submission, *command.reset);
  }

  history_.record(kept);
  submission.is_finished = true;
  submission.knowledge.flush(command.flushes);
  if (command.signal != nullptr) {
    // The flush is the list's own, so what follows in the list benefits too.
    submission.knowledge.flush(command.signal->scope);
    command.signal->ticks = {submission.start_tick, device_nanoseconds()};
    set(*command.signal, submission.knowledge);
  }
  for (Submission* successor : std::exchange(submission.successors, {})) {
    successor->knowledge.add(submission.knowledge);
    if (--successor->unfinished_predecessors == 0) {
      pass_waits(*successor);
    }
  }
}

// Those that overlap `written`, or all.
void Scheduler::stop_watching_sources(const RangeSet* written) {
  for (const auto& [number, submission] : unfinished_) {
    if (submission->source_digest &&
        (written == nullptr || written->first_shared(submission->command->footprint.reads))) {
      submission->source_digest.reset();
    }
  }
}

void Scheduler::lose(Device& root, std::string_view cause) {
  flush_output_if([](const Output&) { return true; });
  say(fmt::format("device {} is lost: {}", root.gpu->index, cause));
  root.is_lost = true;
  history_.forget(root);
  std::erase_if(ready_, [&](const Submission* each) { return root.contains(*each->device); });
  std::erase_if(unfinished_, [&](const auto& entry) {
    Submission& submission = *entry.second;
    if (!root.contains(*submission.device)) {
      return false;
    }
    for (const std::shared_ptr<Signal>& signal : submission.command->waits) {
      std::erase(signal->waiters, &submission);
    }
    submission.launch = nullptr;
    mark_seen(submission);
    return true;
  });
}

// ---- What the host learns -----------------------------------------------------------------------

void Scheduler::tell_host(const Knowledge& knowledge) {
  history_.tell_host(knowledge, submitted_,
                     unfinished_.empty() ? submitted_ + 1 : unfinished_.begin()->first);
}

void Scheduler::observe(const Signal& signal, bool waited) {
  tell_host(signal.knowledge);
  if (!waited) {
    return;
  }
  flush_output_if([&](const Output& output) { return output.submission == signal.submission; });
  // The host's reads cannot be seen. But a wait for the latest command is a wait for its
  // results, while any other may only be making room.
  if (signal.scope == Scope::kHost || signal.submission != submitted_) {
    return;
  }
  if (const Submission* writer = history_.find_hidden_from_host(signal.knowledge)) {
    broken(kSignalScope, "the host waited for {} to write its memory, on an event without HOST",
           writer->command->name);
  }
}

void Scheduler::observe(const Stream& stream,
                        const std::deque<std::shared_ptr<Submission>>& submissions) {
  Knowledge knowledge = history_.host();
  for (const std::shared_ptr<Submission>& submission : submissions) {
    knowledge.add(submission->knowledge);
  }
  knowledge.flush(Scope::kHost);
  tell_host(knowledge);
  flush_output(stream);
}

void Scheduler::flush_output(const Stream& stream) {
  flush_output_if([&](const Output& output) { return output.stream == stream.id; });
}

template <class Predicate>
void Scheduler::flush_output_if(Predicate is_due) {
  std::erase_if(outputs_, [&](const Output& output) {
    if (!is_due(output)) {
      return false;
    }
    std::fwrite(output.text.data(), 1, output.text.size(), stdout);
    std::fflush(stdout);
    return true;
  });
}

}  // namespace gantry::sim::ze
