// gantry-rtc: the compiler behind gantry_compile, which also compiles a file ahead of time.
#include <algorithm>
#include <csignal>

#include "compiler/driver/rtc/compile.h"
#include "compiler/driver/rtc/steps.h"
#include "support/file.h"
#include "support/log.h"
#include "support/system/atomic_file.h"
#include "support/text.h"

namespace gantry::rtc {
namespace {

constexpr const char* kHelp = R"(Usage: gantry-rtc --offload-arch=ARCH [OPTION]... FILE -o OUTPUT
Compile a file of __global__ kernels as gantry_compile does, and save the result for
gantry_module_load_file. Neither a device nor, where it is loaded, a compiler is needed.

  --offload-arch=ARCH    host, spirv64, an NVIDIA chip such as sm_90 (compute_90 for PTX), an
                         AMD chip such as gfx90a, or native: this machine's first such GPU, or the
                         CPU if it has none.
  --name=EXPRESSION      A kernel or a variable to be found by that expression, as in
                         --name='scale<float>'. Give it once for each.
  --help, --version

The other options are those of gantry_compile: -D, -U, -I, -include, -std=, -O, -g, -W, -f.

Environment:
  GANTRY_CLANG           The compiler, which must be clang 22.
  GANTRY_MODULE_CACHE    The folder that keeps results, or off.
  GANTRY_SAVE_TEMPS      1 keeps the intermediate files, and says where.
  CUDA_PATH, ROCM_PATH   Where the vendors' toolkits are, if not in their usual places.
)";

// A signal to the whole group, as from a terminal or a batch system, still ends the tool that is
// running. We outlive it, and remove the temporary files.
void outlive_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ}) {
    sigaction(number, &action, nullptr);
  }
  std::signal(SIGCHLD, SIG_DFL);
}

Result<compiler::Compilation> compile_standard_input(const Settings& settings) {
  std::string record;
  char buffer[64 * kKiB];
  for (size_t count = 0; (count = std::fread(buffer, 1, sizeof buffer, stdin)) > 0;) {
    record.append(buffer, count);
  }
  Result<compiler::Request> request =
      compiler::decode<compiler::Request>(compiler::bytes_of(record));
  if (!request.ok()) {
    return error(GANTRY_ERROR_FAILED, "gantry-rtc: {}", request.status().message());
  }
  return compile(*request, settings);
}

// For the library: a Request on standard input, and its Reply on standard output.
Status serve(const Settings& settings) {
  Result<compiler::Compilation> compiled = compile_standard_input(settings);
  compiler::Reply reply = {GANTRY_SUCCESS};
  if (compiled.ok()) {
    reply.compilation = std::move(*compiled);
  } else {
    reply = {compiled.status().code(), std::string(compiled.status().message())};
  }
  const std::string record = encode(reply);
  return File(STDOUT_FILENO).transfer_all(std::span(record), write)
             ? Status()
             : system_failure("standard output");
}

struct Invocation {
  compiler::Request request;
  std::string output;
};

Result<Invocation> parse_invocation(std::span<const std::string> arguments) {
  Invocation invocation;
  compiler::Request& request = invocation.request;
  std::vector<std::string> files;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const std::string value = argument.substr(argument.find('=') + 1);
    const bool has_next = i + 1 < arguments.size();
    if (argument.starts_with("--offload-arch=")) {
      request.architecture = value;
    } else if (argument.starts_with("--name=")) {
      request.name_expressions.push_back(value);
    } else if (argument == "-o" && has_next) {
      invocation.output = arguments[++i];
    } else if (takes_next_argument(argument) && has_next) {
      request.options.insert(request.options.end(), {argument, arguments[++i]});
    } else if (!argument.starts_with('-')) {
      files.push_back(argument);
    } else if (argument != "-c") {  // which build systems add
      request.options.push_back(argument);
    }
  }
  if (files.size() != 1 || request.architecture.empty() || invocation.output.empty()) {
    return Status(GANTRY_ERROR_INVALID_ARGUMENT,
                  "it needs --offload-arch=ARCH, one source file and -o OUTPUT; see --help");
  }
  if (request.architecture == "native") {
    GANTRY_ASSIGN(request.architecture, native_architecture());
  }
  request.source.name = files[0];
  GANTRY_ASSIGN(request.source.text, read_text(files[0]));
  const std::string folder = std::filesystem::path(files[0]).parent_path();
  request.options.insert(request.options.begin(), {"-iquote", folder.empty() ? "." : folder});
  return invocation;
}

Status drive(const std::vector<std::string>& arguments) {
  if (std::ranges::find(arguments, "--help") != arguments.end()) {
    fmt::print("{}", kHelp);
    return {};
  }
  if (std::ranges::find(arguments, "--version") != arguments.end()) {
    fmt::print("gantry-rtc {}\n", GANTRY_VERSION);
    return {};
  }
  outlive_signals();
  if (arguments == std::vector<std::string>{"--serve"}) {
    // Not the process's own, which would repeat the warnings that the library has given.
    const Settings quiet(environ);
    set_log_level(static_cast<gantry_log_level>(quiet.number(Setting::kLog)));
    return serve(quiet);
  }
  GANTRY_ASSIGN(const Invocation invocation, parse_invocation(arguments));
  GANTRY_ASSIGN(const compiler::Compilation compiled, compile(invocation.request, settings()));
  std::fputs(compiled.log.c_str(), stderr);
  return save_file(invocation.output, encode(compiled));
}

}  // namespace
}  // namespace gantry::rtc

int main(int argc, char** argv) {
  const gantry::Status status = gantry::rtc::drive({argv + 1, argv + argc});
  if (!status.ok()) {
    fmt::print(stderr, "gantry-rtc: error: {}\n", status.message());
    return 1;
  }
  return 0;
}
