#include "compiler/driver/rtc/compile.h"

#include <sys/wait.h>

#include <algorithm>

#include "compiler/driver/kernels/front_end.h"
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

class Run {
 public:
  Run(const Request& request, const cc::BackEnd& back_end, const Workspace& workspace)
      : request_(request), back_end_(back_end), workspace_(workspace) {}

  Result<Compilation> compile(const Options& options) {
    const std::vector<cc::Step> steps = steps_in(workspace_, back_end_, options);
    for (const cc::Step& step : steps) {
      GANTRY_TRY(run(step, &step == &steps.front()));
    }
    GANTRY_ASSIGN(Compilation result, cc::BackEnd::read_result(steps, workspace_));
    if (back_end_.lacks_maths(result.image)) {
      return refuse(fmt::format("error: {}", back_end_.missing_maths()));
    }
    GANTRY_TRY(label_names(result.manifest.names));
    result.log = std::move(log_);
    return result;
  }

 private:
  Status run(const cc::Step& step, bool is_front_end) {
    const std::string program = fs::path(step.command[0]).filename();
    log(GANTRY_LOG_DEBUG, "running {}", in_quotes(join(step.command, " ")));
    GANTRY_ASSIGN(const ChildOutcome outcome,
                  run_child(step.command, {.errors = ChildErrors::kInOutput}));
    log_ += cc::without_summary(outcome.output);
    std::error_code ignored;
    if (outcome.wait_status == 0 && fs::exists(step.output, ignored)) {
      return {};
    }
    const std::string_view diagnostics = trim(log_);
    if (outcome.wait_status == 0 || outcome.output.empty() ||
        !WIFEXITED(outcome.wait_status.value_or(0))) {
      return error(GANTRY_ERROR_FAILED, "{} gave no result: {}{}{}", program,
                   outcome.describe_end(), diagnostics.empty() ? "" : "\n", diagnostics);
    }
    // Clang puts its own name before a complaint about its command line.
    if (is_front_end && outcome.output.starts_with(program + ": error")) {
      return {GANTRY_ERROR_INVALID_ARGUMENT, diagnostics};
    }
    const std::string_view note = is_front_end ? "" : back_end_.missing_maths();
    return refuse(fmt::format("{}{}{}", diagnostics, note.empty() ? "" : "\nnote: ", note));
  }

  Status refuse(std::string_view diagnostics) const {
    return error(GANTRY_ERROR_COMPILATION, "{} does not compile for {}:\n{}",
                 in_quotes(request_.source.name), request_.architecture, diagnostics);
  }

  Status label_names(std::vector<compiler::NamedSymbol>& names) const {
    names.resize(std::max(names.size(), request_.name_expressions.size()));
    for (size_t index = 0; index < request_.name_expressions.size(); ++index) {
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
  const cc::BackEnd& back_end_;
  const Workspace& workspace_;
  std::string log_;
};

// Machines that share a home need not share a processor.
bool depends_on_this_processor(const Options& options) {
  return std::ranges::any_of(options.back_end.cpu,
                             [](auto& option) { return option.ends_with("=native"); });
}

}  // namespace

Result<Compilation> compile(const Request& request, const Settings& settings) {
  GANTRY_ASSIGN(const Options options, parse_options(request.options));
  GANTRY_ASSIGN(const cc::Toolchain toolchain, cc::find_kernel_toolchain());
  GANTRY_ASSIGN(const cc::BackEnd back_end, cc::BackEnd::plan(toolchain, request.architecture));

  const bool keeps_files = settings.is_on(Setting::kSaveTemps);
  std::optional<CompilationCache> cache;
  if (auto store = DiskCache::for_modules(settings);
      store && !keeps_files && !depends_on_this_processor(options)) {
    cache.emplace(std::move(*store), request, back_end.tools(), options.include_folders);
    if (std::optional<Compilation> found = cache->find()) {
      return std::move(*found);
    }
  }

  GANTRY_ASSIGN(auto folder, cc::TemporaryFolder::create("gantry-rtc", keeps_files));
  const Workspace workspace = {std::move(folder)};
  if (keeps_files) {
    log_always(GANTRY_LOG_INFO, "the intermediate files of {} are kept in {}",
               in_quotes(request.source.name), workspace.folder().string());
  }
  // The tools' own temporary files then go with ours.
  setenv("TMPDIR", workspace.folder().c_str(), /*replace=*/1);
  GANTRY_TRY(workspace.write_inputs(request, options.macros));
  GANTRY_ASSIGN(Compilation compilation, Run(request, back_end, workspace).compile(options));
  if (Result<std::string> rule = read_text(workspace.path_of(kDependencies)); cache && rule.ok()) {
    cache->keep(compilation, workspace, *rule);
  }
  return compilation;
}

}  // namespace gantry::rtc
