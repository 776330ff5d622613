#include "compiler/driver/link/image.h"

#include <algorithm>
#include <fstream>

#include "compiler/driver/compilers.h"
#include "compiler/driver/link/register_limits.h"
#include "compiler/driver/link/spill_report.h"
#include "support/file.h"
#include "support/system/atomic_file.h"
#include "support/text.h"

namespace gantry::cc {
namespace {

bool is_from_driver(std::string_view declaration) {
  constexpr std::string_view kFunctions[] = {" vprintf", " malloc", " free", " __assertfail"};
  return declaration.starts_with(".extern .shared") ||
         std::ranges::any_of(kFunctions, [&](auto name) { return declaration.ends_with(name); });
}

class ImageWriter {
 public:
  ImageWriter(const LinkRequest& request, const passes::Output& output)
      : request_(request), output_(output) {}
  ImageWriter(const ImageWriter&) = delete;

  ~ImageWriter() {
    for (const std::string& path : temporary_files_) {
      std::remove(path.c_str());
    }
  }

  Result<int> write() {
    if (output_.code.empty()) {
      return link("");
    }
    const bool is_ptx = request_.job.vendor == Vendor::kNvidia;
    const std::string code = temporary_file(is_ptx ? ".ptx" : ".o");
    GANTRY_TRY(save_file(code, output_.code));
    GANTRY_ASSIGN(const int status, is_ptx ? assemble(code) : link(code));
    if (status == 0 && request_.job.vendor == Vendor::kAmd) {
      if (const auto image = read_file(request_.output, UINT64_MAX); image.ok()) {
        warn_of(SpillReport::from_code_object(*image), request_.job.codegen_level);
      }
    }
    return status;
  }

 private:
  std::string temporary_file(std::string_view suffix) {
    std::string path = request_.output + std::string(suffix);
    if (!request_.keeps_files) {
      temporary_files_.push_back(path);
    }
    return path;
  }

  // Code that is not optimised spills by design.
  void warn_of(const SpillReport& spills, int level) const {
    if (request_.warns_of_spills && request_.job.level != '0' && level > 0) {
      spills.warn(request_);
    }
  }

  // A configuration file cannot name clang's folder, so Debian's names are tried on PATH too.
  Result<Arguments> with_tool(std::string_view name, Arguments command) const {
    Arguments candidates;
    for (const std::string& folder : request_.tool_folders) {
      candidates.push_back(fmt::format("{}/{}", folder, name));
    }
    candidates.push_back(fmt::format("{}-{}", name, kLlvmVersion));
    candidates.emplace_back(name);
    for (const std::string& candidate : candidates) {
      if (const auto path = find_program(candidate)) {
        command.insert(command.begin(), *path);
        if (request_.verbose) {
          fmt::print(stderr, " {}\n", join(command, " "));
        }
        return command;
      }
    }
    return error(GANTRY_ERROR_NOT_FOUND, "{} is not on PATH; install it, or give --tools=FOLDER",
                 name);
  }

  // For a relocatable object ptxas takes up to twice the registers, so it makes one only where
  // nvlink has something to add or to report.
  Result<int> assemble(const std::string& ptx) {
    const bool is_whole = !output_.needs_machine_code && !request_.has_linker_options &&
                          is_self_contained(output_.code);
    // ptxas refuses to optimise code that has debug information.
    const bool debugs = output_.code.find(", debug\n") != std::string::npos;
    const int level = debugs ? 0 : request_.ptxas_level.value_or(3);
    const std::string cubin = is_whole ? request_.output : temporary_file(".cubin");
    Arguments command = {"-m64", "-arch", request_.job.chip, fmt::format("-O{}", level), ptx,
                         "-o",   cubin};
    // The host sizes the stack of such a kernel.
    command.emplace_back("--suppress-stack-size-warning");
    if (!is_whole) {
      command.emplace_back("-c");
    }
    command.emplace_back("-v");
    GANTRY_ASSIGN(command, with_tool("ptxas", command));
    GANTRY_ASSIGN(Finished ptxas, run_keeping_errors(command));
    if (ptxas.status == 0 && is_whole && level >= 2 && request_.job.level != '0') {
      GANTRY_TRY(limit_registers(ptx, command, ptxas));
    }
    fmt::print(stderr, "{}", request_.verbose ? ptxas.text : without_information(ptxas.text));
    GANTRY_ASSIGN(const int status, ptxas.status != 0 || is_whole ? ptxas.status : link(cubin));
    if (status == 0) {
      const SpillReport spills = SpillReport::from_ptxas(ptxas.text, is_whole);
      warn_of(spills, level);
      GANTRY_TRY(append_to_cubin(spills));
    }
    return status;
  }

  // Assembles again for as long as that changes the limits. `ptxas` is of the latest run.
  Status limit_registers(const std::string& ptx, const Arguments& command, Finished& ptxas) const {
    auto report = [&] { return SpillReport::from_ptxas(ptxas.text, /*is_whole_program=*/true); };
    RegisterLimits limits(output_.held_parameters, report(), request_.job.chip);
    for (bool again = !limits.empty(); again; again = limits.relax(report())) {
      GANTRY_TRY(save_file(ptx, limits.applied_to(output_.code)));
      GANTRY_ASSIGN(ptxas, run_keeping_errors(command));
    }
    return {};
  }

  // Where a function spills for any kernel that may call it, no kernel's figure is known.
  Status append_to_cubin(const SpillReport& spills) const {
    if (spills.kernels.empty() || !spills.functions.empty()) {
      return {};
    }
    std::ofstream cubin(request_.output, std::ios::app | std::ios::binary);
    cubin << spills_trailer(spills.kernels) << std::flush;
    return cubin ? Status() : system_failure(request_.output);
  }

  // The object takes the place of the first IR, since order matters to the CPU's linker.
  Result<int> link(const std::string& object) const {
    Arguments command = request_.for_linker;
    auto is_used_up = [&](const std::string& input) { return output_.used_up.contains(input); };
    if (!object.empty()) {
      command.insert(std::ranges::find_if(command, is_used_up), object);
    }
    std::erase_if(command, is_used_up);
    command.insert(command.end(), {"-o", request_.output});
    if (request_.job.vendor == Vendor::kNvidia) {
      command.insert(command.end(), {"-arch", request_.job.chip, "--suppress-stack-size-warning"});
    }
    GANTRY_ASSIGN(command, with_tool(linker_name(request_.job.vendor), command));
    return run_program(command);
  }

  const LinkRequest& request_;
  const passes::Output& output_;
  Arguments temporary_files_;
};

}  // namespace

Result<int> write_image(const LinkRequest& request, const passes::Output& output) {
  if (!request.manifest.empty()) {
    GANTRY_TRY(save_file(request.manifest, output.manifest));
  }
  if (request.job.has_linker) {
    return ImageWriter(request, output).write();
  }
  if (request.output == "-") {
    fmt::print("{}", output.code);
  } else {
    GANTRY_TRY(save_file(request.output, output.code));
  }
  return 0;
}

bool is_self_contained(std::string_view ptx) {
  return std::ranges::all_of(split(ptx, '\n'), [](std::string_view line) {
    return !line.starts_with(".extern") || is_from_driver(trim(line));
  });
}

}  // namespace gantry::cc
