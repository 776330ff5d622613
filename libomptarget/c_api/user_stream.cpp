#include "libomptarget/c_api/user_stream.h"

namespace gantry {

Status UserStream::synchronize() {
  GANTRY_ASSIGN(const gantry_ticket end, mark());
  return reach(end);
}

}  // namespace gantry
