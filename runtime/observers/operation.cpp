#include "runtime/observers/operation.h"

#include "support/text.h"

namespace gantry {

std::string describe_transfer(const Operation& operation) {
  const char* motion = operation.kind == Operation::Kind::kFill ? "fill"
                       : operation.from.device == nullptr       ? "to device"
                       : operation.to.device == nullptr         ? "from device"
                                                                : "device to device";
  return fmt::format("{}: {}", motion,
                     *operation.name == '\0' ? format_size(operation.bytes) : operation.name);
}

}  // namespace gantry
