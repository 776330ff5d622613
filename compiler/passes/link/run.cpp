// Runs the rows of pipeline.h on a job's inputs.
#include "compiler/client/record.h"
#include "compiler/passes/ir/llvm.h"
#include "compiler/passes/link/inputs.h"
#include "compiler/passes/link/waves.h"
#include "compiler/passes/openmp/kernel.h"
#include "compiler/passes/pipeline.h"
#include "support/text.h"

namespace gantry::passes {
namespace {

// Rows of one name may differ, so the job's own is preferred.
Result<Row> find_row(std::string_view name, const Job& job) {
  std::set<std::string_view> names;
  std::optional<Row> found;
  for (const Row& row : kPipeline) {
    names.insert(row.name);
    if (row.name == name && (!found || row.applies(job.source, job.vendor))) {
      found = row;
    }
  }
  if (!found) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "unknown pass {}; the passes are {}",
                 in_quotes(name), join(names, ", "));
  }
  return *found;
}

class Runner {
 public:
  explicit Runner(Unit& unit) : unit_(unit), job_(unit.job) {}

  Status run(const Row& row) {
    if (row.llvm.empty()) {
      last_unverified_ = row.name;
      GANTRY_TRY(registered_passes().at(row.name)(unit_));
    } else {
      GANTRY_TRY(verify_changes());
      GANTRY_TRY(
          run_llvm_passes(*unit_.module, fmt::format(fmt::runtime(row.llvm), job_.level), &job_));
    }
    if (llvm::is_contained(job_.print_after, row.name) ||
        llvm::is_contained(job_.print_after, "all")) {
      llvm::errs() << "; IR after " << row.name << '\n' << *unit_.module;
    }
    return {};
  }

  // Our passes may be given invalid IR, which clang writes for SPIR-V, but LLVM must not be.
  Status verify_changes() {
    const std::string_view culprit = std::exchange(last_unverified_, "");
    return culprit.empty() ? Status()
                           : verify(*unit_.module).within(fmt::format("after {}", culprit));
  }

 private:
  Unit& unit_;
  const Job& job_;
  std::string_view last_unverified_ = "reading the inputs";
};

}  // namespace

Result<std::vector<Row>> rows_of(const Job& job) {
  for (const std::string& name : job.print_after) {
    GANTRY_TRY(name == "all" ? Status() : find_row(name, job).take_status());
  }
  std::vector<Row> rows;
  for (const std::string& name : job.passes.value_or(std::vector<std::string>())) {
    GANTRY_ASSIGN(rows.emplace_back(), find_row(name, job));
  }
  for (const Row& row : kPipeline) {
    if (row.llvm.empty() && !registered_passes().contains(row.name)) {
      return error(GANTRY_ERROR_FAILED, "no file registers the pass '{}'", row.name);
    }
    if (!job.passes && row.applies(job.source, job.vendor)) {
      rows.push_back(row);
    }
  }
  return rows;
}

Result<Output> run(const Job& job) {
  GANTRY_ASSIGN(const std::vector<Row> rows, rows_of(job));
  GANTRY_ASSIGN(llvm::LLVMContext * context, start_llvm(job));
  Unit unit = {.job = job, .required_symbols = job.required_symbols};
  GANTRY_ASSIGN(Output output, link_inputs(unit, *context));
  if (unit.module == nullptr) {
    return output;
  }
  Runner runner(unit);
  for (const Row& row : rows) {
    GANTRY_TRY(runner.run(row));
  }
  GANTRY_TRY(runner.verify_changes());
  const bool limits_registers = job.source == kOpenMp && job.vendor == kAmd &&
                                job.format == Format::kObject && job.level != '0';
  GANTRY_ASSIGN(output.code, limits_registers ? emit_for_four_waves(*unit.module, job)
                                              : emit(*unit.module, job));
  output.manifest = compiler::encode(unit.manifest);
  for (const llvm::Function* kernel : kernels(*unit.module)) {
    if (const uint64_t words = kernel->getFnAttributeAsParsedInteger(kHeldWordsAttribute)) {
      output.held_parameters[kernel->getName().str()] = words;
    }
  }
  return output;
}

}  // namespace gantry::passes
