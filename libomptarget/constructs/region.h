// A target region: it maps its items, runs its kernel, and unmaps them once the kernel is over.
#pragma once

#include <unordered_map>

#include "libomptarget/constructs/construct.h"

namespace gantry {

class Region final : public Construct {
 public:
  Region(DataEnvironment& environment, DeviceImages& images) : Construct(environment, images) {}

  Result<bool> prepare(const ConstructCall& call) override;
  Status submit() override;
  bool may_submit_more() const override;
  bool might_be_deferred() const override;
  std::string describe() const override;

  // For one that was deferred and can repeat, until its thread's work is settled or has run `enter
  // data` or `exit data`. The second does all that the call asks for.
  bool is_repeated_by(const ConstructCall& call) const;
  Status repeat(const ConstructCall& call);

 private:
  // How its data travels. It follows from the items, the table and the device, and from nothing
  // that has been measured or guessed.
  enum class Strategy {
    kValuesOnly,  // it passes only values, and never takes the table's lock
    kCopies,      // whatever has to come back is copied once the kernel is over
    kReadsAhead,  // small results are queued behind the kernel, so that one wait serves both
    kInPlace,     // the small new mappings lie in pinned host memory
  };

  Result<bool> make_plan(const QueuePlace* place) override;
  Status follow_up() override;

  Result<bool> find_kernel(const void* key);
  Status refuse_locked_addresses();
  Result<Access> lock_to_enter(bool shares_variables);
  MapPlan::InPlace choose_in_place();
  Status enter(const Access& access, bool shares_variables, MapPlan::InPlace in_place);
  void defer_if_unseen(const Access* access);
  bool could_repeat(const MappingTable* table) const;
  Status submit_uploads();
  void pass_first_words(uint32_t parameters);
  Status launch(uint32_t work_flags);
  Status read_ahead();
  Status leave();

  const ReadyKernel* kernel_ = nullptr;
  LaunchShape shape_;
  Strategy strategy_{};
  bool kernel_is_running_ = false;
  KernelArguments arguments_;
  std::vector<Transfer::Rect> variable_moves_;
  std::vector<AddressRange> moved_variables_;

  // Each region has its own, so that a launch needs no lock to find its kernel.
  std::unordered_map<const void*, ReadyKernel> known_kernels_;
  uint64_t known_generation_ = 0;
};

}  // namespace gantry
