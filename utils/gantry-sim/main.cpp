// gantry-sim: runs a program on a simulated GPU.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstring>
#include <map>

#include "utils/gantry-sim/simulator.h"

namespace gantry::sim {
namespace {

constexpr int kUsageStatus = 2;
constexpr int kCannotRunStatus = 126;
constexpr int kNotFoundStatus = 127;

// One simulator's part of the command line.
class Command {
 public:
  Command(CLI::App& app, const Simulator& simulator)
      : simulator_(simulator), parser_(app.add_subcommand(simulator.name, simulator.summary)) {
    add_number("--devices", kDevicesVariable, "How many GPUs there are (default 1)", 0,
               kMaxDevices);
    add_list("--arch", kArchVariable, "A", simulator.arch_help);
    add_number("--seed", kSeedVariable, "Chooses among the legal delays and orders (default 0)", 0,
               UINT64_MAX);
    add_switch("--stats", kStatsVariable, "Print counts of calls and work when the program ends");
    add_list("--fail", kFailVariable, "CALL:N", "Make the Nth use of a call fail");
    add_list("--waive", kWaiveVariable, "RULE", "Do not stop for these rules");
    parser_->add_flag("--rules", lists_rules_, "List the rules, and run nothing");
    for (const OwnOption& option : simulator.own_options) {
      if (option.words != nullptr) {
        parser_->add_option(option.flag, values_[option.variable], option.help)
            ->type_name(option.words)
            ->take_last();
      } else if (option.most == 0) {
        add_switch(option.flag, option.variable, option.help);
      } else {
        add_number(option.flag, option.variable, option.help, 1, option.most);
      }
    }
    parser_->footer("The program and its arguments follow --.");
  }

  bool was_chosen() const { return parser_->parsed(); }

  // Returns only if the program could not be started, or none was to be.
  int run(char** program) const {
    if (lists_rules_) {
      for (const Rule& rule : simulator_.rules) {
        fmt::print("{:<28}{}\n", rule.name, rule.demand);
      }
      return 0;
    }
    if (*program == nullptr) {
      return fail(kUsageStatus, "no program to run: name one after --");
    }
    if (Status status = prepare(); !status.ok()) {
      return fail(kUsageStatus, status.message());
    }
    execvp(*program, program);
    int cause = errno;
    return fail(cause == ENOENT ? kNotFoundStatus : kCannotRunStatus,
                fmt::format("cannot run '{}': {}", *program, std::strerror(cause)));
  }

 private:
  static int fail(int status, std::string_view reason) {
    fmt::print(stderr, "gantry-sim: {}\n", reason);
    return status;
  }

  Status prepare() const {
    // Options that were not given are set too, so that none is inherited from an outer run.
    for (const auto& [variable, value] : values_) {
      simulator_.environment.set(variable, value);
    }
    GANTRY_ASSIGN(Options options, Options::read(simulator_.environment));
    return simulator_.prepare(options, own_library_dir() / "gantry/sim" / simulator_.name);
  }

  void add_switch(const char* flag, const char* variable, const char* help) {
    parser_->add_flag_callback(flag, [&value = values_[variable]] { value = "1"; }, help);
  }

  void add_number(const char* flag, const char* variable, const char* help, uint64_t least,
                  uint64_t most) {
    auto check = [=](const std::string& text) {
      std::optional<uint64_t> number = parse_number(text);
      bool fits = number && *number >= least && *number <= most;
      return fits ? "" : fmt::format("'{}' is not a number from {} to {}", text, least, most);
    };
    parser_->add_option(flag, values_[variable], help)->type_name("N")->check(check)->take_last();
  }

  void add_list(const char* flag, const char* variable, const char* item, const char* help) {
    parser_->add_option(flag, values_[variable], help)
        ->type_name(fmt::format("{}[,...]", item))
        ->join(',');
  }

  const Simulator& simulator_;
  CLI::App* parser_;
  std::map<std::string, std::string> values_;  // by variable
  bool lists_rules_ = false;
};

int run(int argc, char** argv) {
  CLI::App app(
      "Runs a program on a simulated GPU: gantry-sim SIMULATOR [OPTIONS] -- PROGRAM [ARGS]",
      "gantry-sim");
  app.set_version_flag("--version", "gantry-sim " GANTRY_VERSION);
  app.require_subcommand(1);
  Command amdgpu_command(app, amdgpu_simulator());
  Command level_zero_command(app, level_zero_simulator());

  // The program's own arguments are none of the parser's business.
  char** separator = std::find(argv, argv + argc, std::string_view("--"));
  try {
    app.parse(static_cast<int>(separator - argv), argv);
  } catch (const CLI::ParseError& problem) {
    return app.exit(problem) == 0 ? 0 : kUsageStatus;
  }
  char** program = *separator != nullptr ? separator + 1 : separator;
  return (amdgpu_command.was_chosen() ? amdgpu_command : level_zero_command).run(program);
}

}  // namespace
}  // namespace gantry::sim

int main(int argc, char** argv) {
  return gantry::sim::run(argc, argv);
}
