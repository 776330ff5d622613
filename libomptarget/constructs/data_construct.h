// `target enter data`, `exit data` and `update`, and the two ends of `target data`. All that they
// do to the table is done at once, and only copies follow.
#pragma once

#include "libomptarget/constructs/construct.h"

namespace gantry {

class DataConstruct final : public Construct {
 public:
  DataConstruct(DataEnvironment& environment, DeviceImages& images)
      : Construct(environment, images) {}

  Status submit() override;
  bool might_be_deferred() const override;
  std::string describe() const override;

 private:
  Result<bool> make_plan(const QueuePlace* place) override;
  Result<Access> lock_to_plan(const QueuePlace* place);
  void defer_if_unseen(const Access& access);

  bool needs_stream_ = false;  // for copies, for a place among tasks, or for a profiler
};

}  // namespace gantry
