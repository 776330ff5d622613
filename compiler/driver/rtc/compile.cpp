#include "compiler/driver/rtc/compile.h"

#include <sys/wait.h>

#include <algorithm>

#include "compiler/driver/rtc/cache.h"
#include "compiler/driver/rtc/steps.h"
#include "support/log.h"
#include "support/system/child.h"
#include "support/text.h"

namespace gantry::rtc {
namespace {

namespace fs = std::filesystem;
using compiler::Compilation;
using compiler::Request;

// Clang's count of its errors would name an NVIDIA chip even for the CPU.
std::string without_summary(std::string output) {
  const size_t last_line = output.rfind('\n', output.size() - 2) + 1;
  if (output.find(" generated when compiling for ", last_line) != std::string::npos) {
    output.resize(last_line);
  }
  return output;
}

class Run {
 public:
  Run(const Request& request, const Steps& steps, const Workspace& workspace)
      : request_(request), steps_(steps), workspace_(workspace) {}

  Result<Compilation> compile() {
    const std::vector<Step> steps = steps_.in(workspace_);
    for (const Step& step : steps) {
      GANTRY_TRY(run(step, &step == &steps.front()));
    }
    GANTRY_ASSIGN(result_.image, read_text(steps.back().output));
    GANTRY_TRY(check_maths_found());
    GANTRY_TRY(read_manifest());
    return std::move(result_);
  }

 private:
  Status run(const Step& step, bool is_front_end) {
    const std::string program = fs::path(step.command[0]).filename();
    log(GANTRY_LOG_DEBUG, "running {}", in_quotes(join(step.command, " ")));
    GANTRY_ASSIGN(const ChildOutcome outcome,
                  run_child(step.command, {.errors = ChildErrors::kInOutput}));
    result_.log += without_summary(outcome.output);
    std::error_code ignored;
    if (outcome.wait_status == 0 && fs::exists(step.output, ignored)) {
      return {};
    }
    const std::string_view diagnostics = trim(result_.log);
    if (outcome.wait_status == 0 || outcome.output.empty() ||
        !WIFEXITED(outcome.wait_status.value_or(0))) {
      return error(GANTRY_ERROR_FAILED, "{} gave no result: {}{}{}", program,
                   outcome.describe_end(), diagnostics.empty() ? "" : "\n", diagnostics);
    }
    // Clang puts its own name before a complaint about its command line.
    if (is_front_end && outcome.output.starts_with(program + ": error")) {
      return {GANTRY_ERROR_INVALID_ARGUMENT, diagnostics};
    }
    const std::string_view note = is_front_end ? "" : steps_.missing_maths();
    return refuse(fmt::format("{}{}{}", diagnostics, note.empty() ? "" : "\nnote: ", note));
  }

  Status refuse(std::string_view diagnostics) const {
    return error(GANTRY_ERROR_COMPILATION, "{} does not compile for {}:\n{}",
                 in_quotes(request_.source.name), request_.architecture, diagnostics);
  }

  // PTX is not linked until it is loaded, perhaps on another machine.
  Status check_maths_found() const {
    const std::string_view note = steps_.missing_maths();
    const bool is_missed = !note.empty() && result_.image.find(") __nv_") != std::string::npos;
    return is_missed ? refuse(fmt::format("error: {}", note)) : Status();
  }

  Status read_manifest() {
    GANTRY_ASSIGN(const std::string record, read_text(workspace_.path_of(Steps::kManifest)));
    GANTRY_ASSIGN(result_.manifest,
                  compiler::decode<compiler::Manifest>(compiler::bytes_of(record)));
    std::vector<compiler::NamedSymbol>& names = result_.manifest.names;
    names.resize(request_.name_expressions.size());
    for (size_t index = 0; index < names.size(); ++index) {
      names[index].expression = request_.name_expressions[index];
      if (names[index].linker_name.empty()) {
        return refuse(
            fmt::format("error: the name expression {} names no kernel, and no __device__ "
                        "or __constant__ variable, that the source defines",
                        in_quotes(names[index].expression)));
      }
    }
    return {};
  }

  const Request& request_;
  const Steps& steps_;
  const Workspace& workspace_;
  Compilation result_;
};

// Machines that share a home need not share a processor.
bool depends_on_this_processor(const Options& options) {
  return std::ranges::any_of(options.cpu, [](auto& option) { return option.ends_with("=native"); });
}

}  // namespace

Result<Compilation> compile(const Request& request, const Settings& settings) {
  GANTRY_ASSIGN(const Options options, parse_options(request.options));
  GANTRY_ASSIGN(const Steps steps, Steps::plan(request.architecture, options));

  const bool keeps_files = settings.is_on(Setting::kSaveTemps);
  std::optional<CompilationCache> cache;
  if (auto store = DiskCache::for_modules(settings);
      store && !keeps_files && !depends_on_this_processor(options)) {
    cache.emplace(std::move(*store), request, steps.tools(), options.include_folders);
    if (std::optional<Compilation> found = cache->find()) {
      return std::move(*found);
    }
  }

  GANTRY_ASSIGN(const std::unique_ptr<Workspace> workspace, Workspace::create(keeps_files));
  if (keeps_files) {
    log_always(GANTRY_LOG_INFO, "the intermediate files of {} are kept in {}",
               in_quotes(request.source.name), workspace->folder().string());
  }
  // The tools' own temporary files then go with ours.
  setenv("TMPDIR", workspace->folder().c_str(), /*replace=*/1);
  GANTRY_TRY(workspace->write_inputs(request, options.macros));
  GANTRY_ASSIGN(Compilation compilation, Run(request, steps, *workspace).compile());
  if (Result<std::string> rule = read_text(workspace->path_of(Steps::kDependencies));
      cache && rule.ok()) {
    cache->keep(compilation, *workspace, *rule);
  }
  return compilation;
}

}  // namespace gantry::rtc
