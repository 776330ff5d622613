#include "compiler/driver/link/link_request.h"

#include <algorithm>
#include <fstream>
#include <iomanip>

#include "support/text.h"

namespace gantry::cc {
namespace {

namespace fs = std::filesystem;
using passes::Format;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

class Parser {
 public:
  explicit Parser(const Arguments& arguments) : arguments_(with_response_files(arguments)) {}

  Result<LinkRequest> parse(std::string_view program) {
    for (Vendor vendor : kVendors) {
      vendor_ = program == linker_name(vendor) ? vendor : vendor_;
    }
    for (; at_ < arguments_.size(); ++at_) {
      GANTRY_TRY(read_own_option());
    }
    if (!vendor_) {
      return invalid("name the device with --offload-arch");
    }
    job_.vendor = *vendor_;
    if (job_.vendor == Vendor::kHost) {
      job_.chip.clear();
    }
    job_.format = format_.value_or(job_.passes ? Format::kText : Format::kObject);
    job_.has_linker = job_.format == Format::kObject && job_.vendor != Vendor::kIntel;
    GANTRY_TRY(find_inputs(program == linker_name(job_.vendor)));
    if (!request_.prints_pipeline && job_.inputs.empty()) {
      return invalid("there is no input");
    }
    if (!request_.prints_pipeline && job_.format == Format::kObject && request_.output == "-") {
      return invalid("name the output with -o");
    }
    return std::move(request_);
  }

 private:
  static Status invalid(std::string_view fault) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{}; see --help", fault);
  }

  // Each of these tests the current argument, and sets `value_` if it matches.
  bool is(std::string_view option) const { return arguments_[at_] == option; }

  bool is_joined(std::string_view prefix) {
    const bool matches = arguments_[at_].starts_with(prefix);
    value_ = matches ? arguments_[at_].substr(prefix.size()) : "";
    return matches;
  }

  bool is_separate(std::string_view option) {
    const bool matches = is(option) && at_ + 1 < arguments_.size();
    value_ = matches ? arguments_[++at_] : "";
    return matches;
  }

  void append_list(std::vector<std::string>& list) const {
    for (std::string_view part : split(value_, ',')) {
      if (!part.empty()) {
        list.emplace_back(part);
      }
    }
  }

  Status read_own_option() {
    if (is_joined("--offload-arch=")) {
      return read_architecture();
    }
    if (is_joined("--source=")) {
      return read_source();
    }
    if (is_joined("--level=")) {
      return read_level();
    }
    if (is_joined("--passes=")) {
      append_list(job_.passes.emplace());
    } else if (is_joined("--print-after=")) {
      append_list(job_.print_after);
    } else if (is("--print-pipeline")) {
      request_.prints_pipeline = true;
    } else if (is_joined("--runtime=")) {
      job_.runtime = value_;
    } else if (is("--for-library")) {
      job_.is_library = true;
    } else if (is_joined("--export-to=")) {
      job_.export_folder = value_;
    } else if (is_joined("--import-from=")) {
      job_.libraries.push_back(value_);
    } else if (is_joined("--manifest=")) {
      request_.manifest = value_;
    } else if (is_joined("--tools=")) {
      request_.tool_folders.push_back(value_);
    } else if (is("--no-spill-warnings")) {
      request_.warns_of_spills = false;
    } else if (is("--emit-llvm")) {
      format_ = Format::kText;
    } else if (is("--emit-bitcode") || is("--lto-emit-llvm")) {
      format_ = Format::kBitcode;
    } else if (is("--emit-asm") || is("--lto-emit-asm")) {
      format_ = Format::kAssembly;
    } else {
      read_linker_option();
    }
    return {};
  }

  Status read_architecture() {
    GANTRY_ASSIGN(const Target target, parse_target(value_));
    vendor_ = target.vendor;
    // As in gfx90a:xnack+.
    const std::vector<std::string_view> parts = split(value_, ':');
    job_.chip = target.vendor == Vendor::kIntel ? "" : parts.front();
    for (std::string_view part : std::span(parts).subspan(1)) {
      if (!part.ends_with('+') && !part.ends_with('-')) {
        return invalid(fmt::format("the feature {} must end in + or -", in_quotes(part)));
      }
      job_.llvm_options.push_back(
          fmt::format("-mattr={}{}", part.back(), part.substr(0, part.size() - 1)));
    }
    return {};
  }

  Status read_source() {
    if (value_ != "openmp" && value_ != "fortran" && value_ != "kernels") {
      return invalid("--source takes openmp, fortran or kernels");
    }
    if (value_ != "openmp") {
      job_.source = value_ == "fortran" ? passes::kFortranFile : passes::kKernels;
    }
    return {};
  }

  Status read_level() {
    if (value_.size() != 1 || value_.find_first_not_of("0123sz") != std::string::npos) {
      return invalid("--level takes 0, 1, 2, 3, s or z");
    }
    job_.level = value_[0];
    return {};
  }

  // What concerns compiling ends here. The rest is for the target's linker, even if we note it.
  void read_linker_option() {
    if (is_separate("-o")) {
      request_.output = value_;
    } else if (is_separate("-arch")) {
      job_.chip = value_;
    } else if (is_joined("-plugin-opt=") || is_joined("--plugin-opt=")) {
      read_plugin_option();
    } else if (is_separate("-mllvm") || is_joined("-mllvm=") || is_joined("--mllvm=")) {
      job_.llvm_options.push_back(value_);
    } else if (is("--save-temps") || is("-save-temps")) {
      request_.keeps_files = true;
    } else if (is_separate("-L") || is_joined("-L")) {
      library_folders_.push_back(value_);
      rest_.push_back("-L" + value_);
    } else if (is_separate("-l") || is_joined("-l")) {
      rest_.push_back("-l" + value_);
    } else if (is_separate("-u")) {
      job_.required_symbols.insert(value_);
      rest_.insert(rest_.end(), {"-u", value_});
    } else if (!is_separate("-plugin") && !is("--create-library") &&
               !is("--allow-partial-linkage")) {
      if (is_joined("--cuda-path=")) {
        request_.tool_folders.push_back(value_ + "/bin");
      } else if (is_joined("--ptxas-path=")) {
        request_.tool_folders.push_back(value_);
      }
      request_.verbose = request_.verbose || is("-v");
      job_.keeps_all_symbols = job_.keeps_all_symbols || is("--relocatable");
      rest_.push_back(arguments_[at_]);
    }
  }

  // The others steer LLVM's own link-time optimiser, which does not run.
  void read_plugin_option() {
    const std::string option = value_;
    const std::string value = option.substr(option.find('=') + 1);
    if (option.starts_with('-')) {
      job_.llvm_options.push_back(option);
    } else if (option.size() == 2 && option >= "O0" && option <= "O3") {
      request_.ptxas_level = job_.codegen_level = option[1] - '0';
    } else if (option.starts_with("mcpu=")) {
      job_.chip = value;
    } else if (option.starts_with("opt-remarks-filename=")) {
      job_.remarks_file = value;
    }
  }

  // The libraries of the CPU device are the host's, and hold no device code.
  std::string find_library(const std::string& option) const {
    const std::string name = option[2] == ':' ? option.substr(3) : "lib" + option.substr(2) + ".a";
    for (const fs::path& folder : library_folders_) {
      if (job_.vendor != Vendor::kHost && is_file(folder / name)) {
        return folder / name;
      }
    }
    return option;
  }

  Status find_inputs(bool is_called_by_clang) {
    bool whole_archive = false;
    // Clang names the device runtime, which the pipeline links by itself.
    std::erase(rest_, "-lompdevice");
    for (std::string& argument : rest_) {
      argument = argument.starts_with("-l") ? find_library(argument) : argument;
      const bool is_option = argument.starts_with('-') && argument != "-";
      if (argument == "--whole-archive" || argument == "--no-whole-archive") {
        whole_archive = argument == "--whole-archive";
      } else if (!is_option && (is_file(argument) || !job_.has_linker)) {
        job_.inputs.push_back({argument, whole_archive});
      } else if (!argument.starts_with("-L") && !argument.starts_with("--cuda-path=") &&
                 argument != "-v") {
        // Clang gives a linker's options even to a link that stops before the linker.
        if (job_.vendor == Vendor::kIntel || (!job_.has_linker && !is_called_by_clang)) {
          return invalid("unknown option " + in_quotes(argument));
        }
        request_.has_linker_options = true;
      }
    }
    request_.for_linker = std::move(rest_);
    return {};
  }

  const Arguments arguments_;
  size_t at_ = 0;
  std::string value_;

  LinkRequest request_;
  passes::Job& job_ = request_.job;
  std::optional<Vendor> vendor_;
  std::optional<Format> format_;
  std::vector<fs::path> library_folders_;
  Arguments rest_;
};

}  // namespace

Arguments with_response_files(const Arguments& given) {
  Arguments expanded;
  for (const std::string& argument : given) {
    std::ifstream file(argument.starts_with('@') ? argument.substr(1) : "");
    if (!file.is_open()) {
      expanded.push_back(argument);
    }
    for (std::string word; file >> std::quoted(word);) {
      expanded.push_back(word);
    }
  }
  return expanded;
}

std::string_view linker_name(Vendor vendor) {
  switch (vendor) {
    case Vendor::kNvidia:
      return "clang-nvlink-wrapper";
    case Vendor::kAmd:
      return "ld.lld";
    case Vendor::kIntel:
      return "spirv-link";
    case Vendor::kHost:
      break;
  }
  return "ld";
}

Result<LinkRequest> parse_link_request(std::string_view program, const Arguments& arguments) {
  return Parser(arguments).parse(program);
}

}  // namespace gantry::cc
