#include "compiler/client/client.h"

#include <unistd.h>

#include "support/system/atomic_file.h"
#include "support/system/child.h"

namespace gantry::compiler {

Result<Compilation> compile(const Request& request, const std::string& tool_folder) {
  std::string tool = tool_folder + "/gantry-rtc";
  if (access(tool.c_str(), X_OK) != 0) {
    tool = "gantry-rtc";
  }
  const std::string record = encode(request);
  GANTRY_TRY(check_file_size(record.size()));
  Result<ChildOutcome> ran = run_child({tool, "--serve"}, {.input = record});
  GANTRY_TRY(ran.status().within("there is no compiler"));
  if (ran->output.empty()) {
    return error(GANTRY_ERROR_FAILED, "gantry-rtc gave no reply: {}", ran->describe_end());
  }
  Result<Reply> reply = decode<Reply>(bytes_of(ran->output));
  if (!reply.ok()) {
    return error(GANTRY_ERROR_FAILED, "{}: {}", tool, reply.status().message());
  }
  if (reply->code != GANTRY_SUCCESS) {
    return Status(static_cast<gantry_error_code>(reply->code), reply->message);
  }
  return std::move(reply->compilation);
}

}  // namespace gantry::compiler
