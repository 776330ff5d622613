// LIBOMPTARGET_PROFILE: a slice for each activity on its thread's track, and one for each kernel and
// copy on its stream's.
#include <cerrno>
#include <map>
#include <set>

#include "runtime/observers/activity.h"
#include "runtime/observers/profilers.h"
#include "runtime/observers/trace_file.h"
#include "support/log.h"
#include "support/names.h"
#include "support/rank.h"
#include "support/settings.h"
#include "support/system/fork.h"
#include "support/text.h"

namespace gantry {
namespace {

// The format has tracks only for threads, so streams get ids above those that Linux gives.
constexpr int kFirstStreamTrack = 1 << 23;

// The members of a JSON object.
class Members {
 public:
  Members& raw(std::string_view key, std::string_view json) {
    text_ += fmt::format("{}\"{}\":{}", text_.empty() ? "" : ",", key, json);
    return *this;
  }
  Members& number(std::string_view key, uint64_t value) { return raw(key, std::to_string(value)); }
  // Left out if it is empty.
  Members& text(std::string_view key, std::string_view value) {
    return value.empty() ? *this : raw(key, json_string(value));
  }
  Members& time(std::string_view key, Duration value) {
    return raw(key, fmt::format("{}.{:03}", value.count() / 1000, value.count() % 1000));
  }
  std::string object() const { return "{" + text_ + "}"; }

 private:
  std::string text_;
};

struct Slice {
  const char* category;
  std::string name;
  Members arguments;
};

Slice kernel_slice(const Operation& kernel) {
  return {"kernel", describe_kernel(kernel.name),
          Members()
              .text("symbol", kernel.name)
              .number("teams", kernel.teams)
              .number("threads", kernel.threads)};
}

Slice data_slice(const Operation& operation) {
  Slice slice = {"copy", describe_transfer(operation)};
  slice.arguments.text("variable", operation.name).number("bytes", operation.bytes);
  if (operation.companions > 0) {
    slice.arguments.number("travels with", operation.companions);
  }
  return slice;
}

class Timeline final : public Observer {
 public:
  explicit Timeline(std::unique_ptr<TraceFile> file) : file_(std::move(file)) {
    const Rank& rank = Rank::of_process();
    const std::string program = program_invocation_short_name;
    add_name("process_name", process_,
             rank.has_company() ? fmt::format("{}, rank {}", program, rank.number) : program);
  }

  // The child of a fork would write over its parent's events.
  bool is_interested() override { return getpid() == process_; }

  void activity_ends(Activity& activity) override {
    if (activity.ended - activity.began < shortest_) {
      return;
    }
    const Subject& subject = activity.subject;
    std::scoped_lock lock(mutex_);
    // An arrow leads from the activity to its first work on the device.
    Members arrow = Members().number("bind_id", ++arrows_).raw("flow_in", "true");
    bool has_work = false;
    for (const Operation& operation : activity.operations) {
      if (operation.span.stream) {
        Slice slice = operation.kind == Operation::Kind::kKernel ? kernel_slice(operation)
                                                                 : data_slice(operation);
        slice.arguments.text("source", subject.source);
        add_slice(std::exchange(arrow, {}), slice,
                  stream_track(*operation.device(), *operation.span.stream), operation.span);
        has_work = true;
      }
    }

    Slice slice = {subject.construct ? "construct" : "routine", subject.title};
    slice.arguments.text("source", subject.source)
        .text("device", subject.device != nullptr ? subject.device->describe() : "the host");
    if (!subject.construct && !activity.operations.empty() &&
        activity.operations.front().kind != Operation::Kind::kKernel) {
      slice.arguments.number("bytes", activity.operations.front().bytes);
    }
    add_slice(has_work ? Members().number("bind_id", arrows_).raw("flow_out", "true") : Members(),
              slice, thread_track(activity.thread), {activity.began, activity.thread_left});
    if (is_exiting_) {
      file_->flush();
    }
  }

  void flush() override {
    if (is_interested()) {
      std::scoped_lock lock(mutex_);
      is_exiting_ = true;
      file_->flush();
    }
  }

 private:
  void add_name(const char* of, int track, const std::string& name) {
    Members event;
    event.text("ph", "M").text("name", of).number("pid", process_).number("tid", track);
    file_->add(event.raw("args", Members().text("name", name).object()).object());
  }

  void add_slice(Members event, const Slice& slice, int track, const WorkSpan& span) {
    event.text("ph", "X").text("cat", slice.category).text("name", slice.name);
    event.number("pid", process_).number("tid", track);
    event.time("ts", span.begin.time_since_epoch()).time("dur", span.end - span.begin);
    file_->add(event.raw("args", slice.arguments.object()).object());
  }

  int thread_track(int thread) {
    if (threads_.insert(thread).second) {
      add_name("thread_name", thread, thread == process_ ? "main thread" : "host thread");
    }
    return thread;
  }

  int stream_track(const DeviceHandle& device, uint32_t stream) {
    const auto [track, is_new] =
        streams_.try_emplace({device.number(), stream}, kFirstStreamTrack + streams_.size());
    if (is_new) {
      add_name("thread_name", track->second,
               fmt::format("{}, stream {}", device.describe(), stream));
    }
    return track->second;
  }

  const pid_t process_ = getpid();
  const std::chrono::microseconds shortest_{settings().number(Setting::kProfileGranularity)};

  ForkSafeMutex mutex_;  // guards what follows
  const std::unique_ptr<TraceFile> file_;
  std::set<int> threads_;
  std::map<std::pair<int, uint32_t>, int> streams_;
  uint64_t arrows_ = 0;
  bool is_exiting_ = false;
};

constinit Timeline* timeline = nullptr;

}  // namespace

void finish_timeline() {
  if (timeline != nullptr) {
    timeline->flush();
  }
}

void start_timeline() {
  if (!settings().is_set(Setting::kProfile)) {
    return;
  }
  Result<std::unique_ptr<TraceFile>> file =
      TraceFile::create(Rank::of_process().own_file(settings().text(Setting::kProfile)));
  if (!file.ok()) {
    log(GANTRY_LOG_WARN, "LIBOMPTARGET_PROFILE: {}; no trace is written", file.status().message());
    return;
  }
  timeline = new Timeline(std::move(*file));
  timeline->start_observing();
}

}  // namespace gantry
