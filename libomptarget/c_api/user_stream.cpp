#include "libomptarget/c_api/user_stream.h"

namespace gantry {

Status UserStream::wait(gantry_ticket ticket) {
  Status waited = reach(ticket);
  if (KernelOutput* output = output_) {
    output->drain(target_.device.handle().is_lost());
  }
  return waited;
}

Status UserStream::synchronize() {
  GANTRY_ASSIGN(const gantry_ticket end, mark());
  return wait(end);
}

}  // namespace gantry
