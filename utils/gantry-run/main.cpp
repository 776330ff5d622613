// gantry-run: starts a program so that it loads Gantry's libomptarget.
#include <algorithm>
#include <cstdlib>

#include "support/system/linked_libraries.h"
#include "support/system/process.h"
#include "support/text.h"

namespace gantry {
namespace {

constexpr const char* kHelp = R"(Usage: gantry-run [OPTION]... PROGRAM [ARGUMENT]...
Run an OpenMP offload program on Gantry, whichever libomptarget it was linked against.

  --summary          At exit, print time and bytes by kernel and by variable, and point out data
                     that is copied again and again (GANTRY_SUMMARY).
  --trace FILE       Write a trace that Perfetto opens (LIBOMPTARGET_PROFILE).
  --device-by-rank   Let each MPI rank's default device follow its rank on the node
                     (GANTRY_DEVICE_BY_RANK).
  --help, --version

The exit status is the program's; or 125 for a mistake in the options, 126 if the program cannot be
started, and 127 if it is not found.
)";

constexpr int kUsageStatus = 125;
constexpr int kCannotStartStatus = 126;
constexpr int kNotFoundStatus = 127;

int complain(int status, std::string_view message) {
  fmt::print(stderr, "gantry-run: {}\n", message);
  return status;
}

// It does if it has a DT_RPATH, which outranks LD_LIBRARY_PATH.
bool would_load_another(const std::filesystem::path& program) {
  const Result<std::vector<LinkedLibrary>> libraries = linked_libraries(program);
  return libraries.ok() && std::ranges::any_of(*libraries, [](const LinkedLibrary& library) {
           std::error_code ignored;
           return library.is_libomptarget() &&
                  !equivalent(own_library_dir() / "libomptarget.so", library.path, ignored);
         });
}

Status put_gantry_first(const std::filesystem::path& program) {
  GANTRY_TRY(prepend_to_path("LD_LIBRARY_PATH", own_library_dir()));
  // By a name that only we have, since LD_PRELOAD cannot hold a path with a space.
  return would_load_another(program) ? prepend_to_path("LD_PRELOAD", "libomptarget.so.gantry")
                                     : Status();
}

int start(Arguments command) {
  const std::optional<std::filesystem::path> program = find_program(command.front());
  if (!program) {
    const bool is_here = find_program("./" + command.front()).has_value();
    return complain(kNotFoundStatus,
                    fmt::format("{} is not a program{}", in_quotes(command.front()),
                                is_here ? " on PATH; put ./ before it" : ""));
  }
  command.front() = *program;
  const Status prepared = put_gantry_first(*program);
  return complain(kCannotStartStatus,
                  prepared.ok() ? become(command).message() : prepared.message());
}

int drive(const Arguments& arguments) {
  constexpr std::string_view kTraceIs = "--trace=";
  auto next = arguments.begin();
  while (next != arguments.end() && next->starts_with('-')) {
    const std::string& option = *next++;
    if (option == "--") {
      break;
    }
    if (option == "--help" || option == "-h" || option == "--version") {
      fmt::print("{}", option == "--version" ? "gantry-run " GANTRY_VERSION "\n" : kHelp);
      return 0;
    }
    if (option == "--summary") {
      setenv("GANTRY_SUMMARY", "on", 1);
    } else if (option == "--device-by-rank") {
      setenv("GANTRY_DEVICE_BY_RANK", "on", 1);
    } else if (option == "--trace" && next != arguments.end()) {
      setenv("LIBOMPTARGET_PROFILE", (next++)->c_str(), 1);
    } else if (option.starts_with(kTraceIs) && option != kTraceIs) {
      setenv("LIBOMPTARGET_PROFILE", option.substr(kTraceIs.size()).c_str(), 1);
    } else if (option == "--trace" || option == kTraceIs) {
      return complain(kUsageStatus, "--trace needs a file");
    } else {
      return complain(kUsageStatus,
                      fmt::format("{} is not an option; see --help", in_quotes(option)));
    }
  }
  if (next == arguments.end()) {
    return complain(kUsageStatus, "name a program to run; see --help");
  }
  return start({next, arguments.end()});
}

}  // namespace
}  // namespace gantry

int main(int argc, char** argv) {
  return gantry::drive({argv + 1, argv + argc});
}
