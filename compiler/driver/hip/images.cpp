#include "compiler/driver/hip/images.h"

#include "compiler/driver/kernels/front_end.h"
#include "support/text.h"

namespace gantry::cc::hip {
namespace {

bool is_undefined_symbol(std::string_view diagnostics) {
  return std::ranges::any_of(
      std::array{"undefined", "Unresolved extern", "is not defined"},
      [&](const char* words) { return diagnostics.find(words) != std::string_view::npos; });
}

// ptxas only warns of an external variable, and then defines one of its own.
Status check_variables_defined(const Step& step) {
  if (!step.output.ends_with(".ptx")) {
    return {};
  }
  GANTRY_ASSIGN(const std::string ptx, read_text(step.output));
  for (std::string_view line : split(ptx, '\n')) {
    if (line.starts_with(".extern .global") || line.starts_with(".extern .const")) {
      const std::string_view name = line.substr(line.rfind(' ') + 1);
      return error(GANTRY_ERROR_NOT_FOUND, "the device variable {} is undefined",
                   in_quotes(name.substr(0, name.find_first_of("[;"))));
    }
  }
  return {};
}

Result<std::string> run_keeping_diagnostics(const Arguments& command, bool shows, int& status) {
  if (shows) {
    fmt::print(stderr, " {}\n", join(command, " "));
  }
  GANTRY_ASSIGN(const Finished finished, run_keeping_errors(command));
  fmt::print(stderr, "{}", without_summary(finished.text));
  status = finished.status;
  return finished.text;
}

}  // namespace

Status tool_failed() {
  return {GANTRY_ERROR_COMPILATION, "a tool failed"};
}

bool is_tool_failure(const Status& status) {
  return status.is(GANTRY_ERROR_COMPILATION);
}

Status run_tool(const Arguments& command, bool shows) {
  int status = 0;
  GANTRY_TRY(run_keeping_diagnostics(command, shows, status).take_status());
  return status == 0 ? Status() : tool_failed();
}

Result<compiler::Compilation> make_image(const BackEnd& back_end, const Arguments& inputs,
                                         const BackEndOptions& options,
                                         const TemporaryFolder& folder, bool shows) {
  auto undefined = [&](std::string_view what) {
    const std::string_view maths = back_end.missing_maths();
    return error(GANTRY_ERROR_NOT_FOUND,
                 "{} for {}; if another file defines it, compile both with -fgpu-rdc{}{}", what,
                 back_end.target().architecture, maths.empty() ? "" : "; ", maths);
  };
  const std::vector<Step> steps = back_end.steps(inputs, options, folder);
  for (const Step& step : steps) {
    int status = 0;
    GANTRY_ASSIGN(const std::string diagnostics,
                  run_keeping_diagnostics(step.command, shows, status));
    if (status != 0) {
      return is_undefined_symbol(diagnostics) ? undefined("something is undefined") : tool_failed();
    }
    if (const Status checked = check_variables_defined(step); !checked.ok()) {
      return undefined(checked.message());
    }
  }
  GANTRY_ASSIGN(compiler::Compilation made, BackEnd::read_result(steps, folder));
  if (back_end.lacks_maths(made.image)) {
    return Status(GANTRY_ERROR_NOT_FOUND, back_end.missing_maths());
  }
  return made;
}

}  // namespace gantry::cc::hip
