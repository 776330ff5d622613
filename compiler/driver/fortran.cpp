#include "compiler/driver/fortran.h"

#include <algorithm>
#include <cstdlib>

#include "compiler/driver/fortran_jobs.h"
#include "support/file.h"
#include "support/text.h"

namespace gantry::cc {
namespace {

namespace fs = std::filesystem;

// Every run of flang's front end warns of this, though it is we who ask for that version.
constexpr std::string_view kIncomplete =
    "OpenMP support for version 52 in flang is still incomplete";

void show(std::string_view messages, bool (*is_shown)(std::string_view line)) {
  for (std::string_view line : split(messages, '\n')) {
    if (!line.empty() && is_shown(line)) {
      fmt::print(stderr, "{}\n", line);
    }
  }
}

bool mentions(std::string_view text, std::string_view words) {
  return text.find(words) != std::string_view::npos;
}

void show_job(const Arguments& job) {
  Arguments quoted_job(job.size());
  std::ranges::transform(job, quoted_job.begin(), quote_argument);
  fmt::print(stderr, " {}\n", join(quoted_job, " "));
}

Result<int> run_job(const Arguments& job, const Toolchain& toolchain) {
  if (job.front() == toolchain.gantry_link()) {
    GANTRY_TRY(check_gantry_link(toolchain));
  }
  if (std::ranges::count(job, toolchain.flang_plugin().string()) > 0) {
    GANTRY_TRY(check_flang_plugin(toolchain));
  }
  GANTRY_ASSIGN(const Finished finished, run_keeping_errors(job));
  show(finished.text, [](std::string_view line) { return !mentions(line, kIncomplete); });
  return finished.status;
}

Result<int> run_plan(Arguments command, const Request& request, const Toolchain& toolchain) {
  const bool only_shows = std::ranges::count(command, "-###") > 0;
  const bool shows = only_shows || std::ranges::count(command, "-v") > 0;
  command.insert(command.begin() + 1, "-###");
  GANTRY_ASSIGN(const Finished planned, run_keeping_errors(command));
  const DriverPlan plan = read_plan(planned.text);
  if (shows) {
    fmt::print(stderr, "{}", plan.messages);
  } else {
    show(plan.messages, [](std::string_view line) {
      return mentions(line, "error:") || mentions(line, "warning:");
    });
  }
  if (planned.status != 0) {
    return planned.status;
  }
  for (const Arguments& job : adapt_for_devices(plan.jobs, request, toolchain)) {
    if (shows) {
      show_job(job);
    }
    GANTRY_ASSIGN(const int status, only_shows ? 0 : run_job(job, toolchain));
    if (status != 0) {
      return status;
    }
  }
  return 0;
}

}  // namespace

Result<int> run_flang(const Arguments& command, const Request& request,
                      const Toolchain& toolchain) {
  // The driver finds the toolkit by its ptxas.
  if (toolchain.cuda) {
    GANTRY_TRY(prepend_to_path("PATH", *toolchain.cuda / "bin"));
  }
  // The driver names temporary files without making them. In a private folder nobody else can.
  std::error_code ignored;
  std::string folder = fs::temp_directory_path(ignored) / "gantry-flang-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    return system_failure(folder);
  }
  setenv("TMPDIR", folder.c_str(), 1);
  Result<int> status = run_plan(command, request, toolchain);
  fs::remove_all(folder, ignored);
  return status;
}

}  // namespace gantry::cc
