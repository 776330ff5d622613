// The constructs that one thread has returned from, though the device is still at work on them.
//
// The compiler permits that only where the thread's next call of the runtime is another construct,
// omp_target_memcpy or `finish`, and nothing before that call could tell (compiler/passes/host/).
// The runtime does it only if the construct leaves the host nothing to do, and the device can touch
// nothing of the host's. The thread's next constructs are queued behind it on the same stream, and
// the first that has to be waited for ends them all with one wait.
//
// A thread has one at the most, which no other thread uses. It is a construct itself, since it
// leaves the table as a region does. Any thread may call the static functions, for its own.
#pragma once

#include "libomptarget/constructs/dispatch.h"
#include "libomptarget/mapping/held_mappings.h"
#include "plugins-nextgen/common/launch/kernel_trail.h"

namespace gantry {

class DeferredWork final : public Construct {
 public:
  explicit DeferredWork(TargetDevice& target);

  // The permission is for the thread's next construct, which takes it before all else.
  static void permit_next();
  static bool take_permission();
  // Returns once the thread has nothing unfinished. It withdraws any permission too.
  static void finish();
  // The same, unless the construct can be queued behind the work. A null target is the host.
  static void finish_unless_followed_by(const TargetDevice* target, const ConstructCall& call);
  // Defers a region that is the same as one of the thread's unfinished ones, or says false.
  static bool try_repeat(const TargetDevice& target, const ConstructCall& call);
  // False if the thread has no deferred work and is to have none, and the construct has not begun.
  static bool try_run(TargetDevice& target, ConstructLease& construct, bool is_permitted);
  // The stream for a copy that is to follow the thread's work, before `finish`. Null if none will
  // do.
  static Stream* stream_for_copy(const TargetDevice& target, size_t bytes);
  // Stops the program if it is a kernel of this thread's work that has lost the device.
  static void stop_if_to_blame(const Status& failure, const TargetDevice& target);

  // The rest is for the construct that is being run.

  // Waits for the earlier constructs and ends them. The table is not locked.
  Status settle();
  bool is_settled() const { return queued_ == 0; }
  // Whether the host may go on while that is on its way, and that much device memory stays the
  // construct's own. If so, both are counted.
  bool admit_upload(const Transfer& upload, size_t new_bytes);
  HeldMappings& held() { return held_; }
  // A kernel that has been counted for those variables is left running.
  void keep_running(DeclaredVariables::Owner& variables);
  // Just before a launch.
  Result<KernelTrail::Step> announce(const Kernel& kernel, const abi::Ident* where);

  Status submit() override { return {}; }
  std::string describe() const override { return "a deferred construct"; }

 private:
  struct Launched {
    const char* kernel_name;
    const abi::Ident* where;
  };

  static DeferredWork* begin_for(TargetDevice& target, const Construct& first);
  Result<bool> make_plan(const QueuePlace* /*place*/) override { return true; }
  Status follow_up() override;
  Status run(ConstructLease& construct, bool is_permitted);
  bool is_full() const;
  Status make_room();
  void end();

  TargetDevice& target_;
  HeldMappings held_{items_, plan_};
  LeasePool<DeferredWork>::Lease own_lease_;
  StreamLease own_stream_;
  KernelTrail trail_;

  // Of the constructs since it was last settled.
  size_t queued_ = 0;
  size_t queue_entries_ = 0;
  size_t kept_bytes_ = 0;  // in staging, or in device memory that is theirs alone
  std::vector<Launched> launched_;
  std::vector<DeclaredVariables::Owner*> running_;
  std::vector<ConstructLease> repeatable_;  // regions
  std::vector<ConstructLease> watched_;     // by a profiler, which has yet to hear of their end
};

}  // namespace gantry
