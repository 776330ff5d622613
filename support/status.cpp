#include "support/status.h"

#include <cstdio>
#include <cstring>

namespace gantry {

Status::Status(gantry_error_code code, std::string_view message) {
  void* block = std::malloc(sizeof(gantry_error) + message.size() + 1);
  if (block == nullptr) {
    // A null error would read as success.
    std::fputs("gantry: error: out of host memory\n", stderr);
    std::abort();
  }
  char* text = static_cast<char*>(block) + sizeof(gantry_error);
  message.copy(text, message.size());
  text[message.size()] = '\0';
  error_ = static_cast<gantry_error*>(block);
  *error_ = {code, text};
}

Status Status::clone() const {
  return ok() ? Status() : Status(error_->code, message());
}

Status Status::within(std::string_view context) const {
  return ok() ? Status() : error(error_->code, "{}: {}", context, message());
}

Status format_error(gantry_error_code code, fmt::string_view format, fmt::format_args arguments) {
  return {code, fmt::vformat(format, arguments)};
}

}  // namespace gantry
