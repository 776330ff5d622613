#include "compiler/driver/hip/options.h"

#include <algorithm>
#include <deque>

#include "compiler/driver/kernels/front_end.h"
#include "support/text.h"

namespace gantry::cc::hip {
namespace {

using Goal = Options::Goal;
using Names = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, Names prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

// An option of nvcc's, and clang's words for it. Each part of a value takes the place of {}.
struct NvccOption {
  std::string_view short_name;
  std::string_view long_name;
  std::string_view meaning;
  bool has_value = false;
};

constexpr NvccOption kNvccOptions[] = {
    {"-arch", "--gpu-architecture", "--gantry-nvcc-arch={}", true},
    {"-code", "--gpu-code", "--gantry-nvcc-arch={}", true},
    {"-gencode", "--generate-code", "--gantry-nvcc-arch={}", true},
    {"-Xcompiler", "--compiler-options", "{}", true},
    {"-Xptxas", "--ptxas-options", "-Xcuda-ptxas {}", true},
    {"", "--linker-options", "-Xlinker {}", true},
    {"-maxrregcount", "--maxrregcount", "-Xcuda-ptxas --maxrregcount={}", true},
    {"-rdc", "--relocatable-device-code", "--gantry-rdc={}", true},
    {"-fmad", "--fmad", "--gantry-fmad={}", true},
    {"-ftz", "--ftz", "--gantry-ftz={}", true},
    {"-default-stream", "--default-stream", "-fgpu-default-stream={}", true},
    {"", "--output-file", "-o {}", true},
    {"", "--include-path", "-I{}", true},
    {"", "--pre-include", "-include {}", true},
    {"-prec-div", "--prec-div", "", true},
    {"-prec-sqrt", "--prec-sqrt", "", true},
    {"-ccbin", "--compiler-bindir", "", true},
    {"-cudart", "--cudart", "", true},
    {"", "--threads", "", true},
    {"-Xcudafe", "", "", true},
    {"-diag-suppress", "--diag-suppress", "", true},
    {"-dc", "--device-c", "-fgpu-rdc -c"},
    {"-dw", "--device-w", "-c"},
    {"-dlink", "--device-link", "--gantry-device-link"},
    {"-cubin", "--cubin", "--genco"},
    {"-fatbin", "--fatbin", "--genco"},
    {"-use_fast_math", "--use_fast_math", "--gantry-fast-math"},
    {"-lineinfo", "--generate-line-info", "--gantry-line-tables"},
    {"-G", "--device-debug", "--gantry-line-tables"},
    {"-keep", "--keep", "-save-temps"},
    {"-res-usage", "--resource-usage", "-Xcuda-ptxas -v"},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", ""},
    {"-expt-extended-lambda", "--expt-extended-lambda", ""},
    {"-extended-lambda", "--extended-lambda", ""},
    {"-extra-device-vectorization", "--extra-device-vectorization", ""},
    {"-restrict", "--restrict", ""},
    {"-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", ""},
    {"-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets", ""},
};

// These options of clang's have their value in the next argument.
bool takes_next_argument(std::string_view option) {
  return option.starts_with("-X") ||
         is_one_of(option, {"-o",         "-x",        "-D",        "-U",       "-I",
                            "-L",         "-l",        "-u",        "-z",       "-T",
                            "-B",         "-MF",       "-MT",       "-MQ",      "-MJ",
                            "-mllvm",     "-include",  "-imacros",  "-isystem", "-iquote",
                            "-idirafter", "-isysroot", "--sysroot", "--std",    "-std"});
}

bool is_source(const std::filesystem::path& path) {
  return is_one_of(path.extension().native(),
                   {".hip", ".cu", ".cpp", ".cc", ".cxx", ".c++", ".C", ".c", ".s", ".S"});
}

class Parser {
 public:
  explicit Parser(const Arguments& arguments) : rest_(arguments.begin(), arguments.end()) {}

  Result<Options> parse(std::string_view program) {
    options_.is_nvcc = is_one_of(program, {"cuspvc", "cucc", "nvcc"});
    while (!rest_.empty()) {
      const std::string argument = take();
      GANTRY_ASSIGN(const bool was_nvccs, translate_from_nvcc(argument));
      if (was_nvccs) {
        continue;
      }
      Arguments words = {argument};
      if (takes_next_argument(argument)) {
        GANTRY_ASSIGN(words.emplace_back(), take_value(argument));
      }
      GANTRY_TRY(read(words));
    }
    // nvcc's -O is the host's alone.
    if (options_.is_nvcc) {
      options_.back_end.level = "-O3";
    }
    return std::move(options_);
  }

 private:
  std::string take() {
    std::string first = std::move(rest_.front());
    rest_.pop_front();
    return first;
  }

  Result<std::string> take_value(std::string_view option) {
    if (rest_.empty()) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "the option {} needs a value", in_quotes(option));
    }
    return take();
  }

  // Puts what it means back among the arguments.
  Result<bool> translate_from_nvcc(std::string_view argument) {
    const std::string_view name = argument.substr(0, argument.find('='));
    const auto* option = std::ranges::find_if(kNvccOptions, [&](const NvccOption& each) {
      return !name.empty() && (name == each.short_name || name == each.long_name);
    });
    if (option == std::end(kNvccOptions)) {
      return false;
    }
    std::string value(argument.substr(std::min(name.size() + 1, argument.size())));
    if (option->has_value && name == argument) {
      GANTRY_ASSIGN(value, take_value(name));
    }
    // The options for another tool may be a list with spaces too.
    if (option->short_name.starts_with("-X")) {
      std::ranges::replace(value, ' ', ',');
    }
    Arguments words;
    for (std::string_view part : split(value, ',')) {
      for (std::string_view word : split(option->meaning, ' ')) {
        if (!word.empty() && !(option->has_value && part.empty())) {
          words.push_back(fmt::format(fmt::runtime(word), part));
        }
      }
    }
    rest_.insert(rest_.begin(), words.begin(), words.end());
    return true;
  }

  Status read(const Arguments& words) {
    const std::string& option = words.front();
    const std::string value = words.size() > 1 ? words[1] : option.substr(option.find('=') + 1);
    if (option == "-" || !option.starts_with('-')) {
      add_input(option);
    } else if (option.starts_with("-x")) {
      choose_language(words.size() > 1 ? value : option.substr(2));
    } else if (option.starts_with("-o") && !option.starts_with("-obj")) {
      options_.output = words.size() > 1 ? value : option.substr(2);
    } else if (is_one_of(option, {"-std", "--std"})) {
      options_.every_pass.push_back("-std=" + value);
    } else if (option.starts_with("-isystem/")) {
      read_clang_option({"-isystem", option.substr(option.find('/'))});
    } else if (option == "-fgpu-default-stream=per-thread") {
      return {GANTRY_ERROR_UNSUPPORTED,
              "the default stream cannot be made per-thread; name hipStreamPerThread instead"};
    } else if (!read_goal(option) && !read_device_option(option, value)) {
      if (option.starts_with("--gantry-")) {
        return error(GANTRY_ERROR_INVALID_ARGUMENT, "unknown option {}", in_quotes(option));
      }
      read_clang_option(words);
    }
    return {};
  }

  void add_input(const std::string& path) {
    // Makefiles for hipcc often leave -x hip in the line that links.
    const bool is_built =
        is_one_of(std::filesystem::path(path).extension().native(), {".o", ".a", ".so"});
    if (is_source(path) || (!language_.empty() && !is_built)) {
      options_.sources.push_back({path, language_, options_.link.size()});
    }
    options_.link.push_back(path);
  }

  void choose_language(const std::string& name) {
    options_.is_nvcc |= is_one_of(name, {"cu", "cuda"});
    language_ = name == "none" ? "" : (name == "cu" ? "cuda" : name);
  }

  bool read_goal(std::string_view option) {
    constexpr std::pair<std::string_view, Goal> kGoals[] = {
        {"-c", Goal::kObjects},
        {"-S", Goal::kObjects},
        {"--genco", Goal::kModule},
        {"--offload-device-only", Goal::kModule},
        {"--cuda-device-only", Goal::kModule},
        {"-E", Goal::kHostText},
        {"-M", Goal::kHostText},
        {"-MM", Goal::kHostText},
        {"-fsyntax-only", Goal::kCheck},
        {"--gantry-device-link", Goal::kDeviceLink},
        {"--help", Goal::kHelp},
        {"--version", Goal::kVersion},
    };
    const auto* found = std::ranges::find(kGoals, option, [](auto& each) { return each.first; });
    if (found == std::end(kGoals)) {
      return false;
    }
    // As in clang, the earliest stop wins.
    options_.goal = std::max(options_.goal, found->second);
    options_.emits_assembly |= option == "-S";
    if (found->second == Goal::kHostText) {
      options_.host_pass.emplace_back(option);
    }
    return true;
  }

  void add_nvcc_architecture(std::string text) {
    // As in arch=compute_80 and code=[sm_80,compute_80], each cut at its commas.
    text = text.substr(text.find('=') + 1);
    std::erase_if(text, [](char letter) { return std::strchr("[]\"\\", letter) != nullptr; });
    if (starts_with_any(text, {"sm_", "compute_"})) {
      options_.nvcc_architectures.push_back(text);
    }
    options_.is_nvcc = true;
  }

  bool read_device_option(std::string_view option, const std::string& value) {
    Arguments& passes = options_.device_passes;
    if (starts_with_any(option, {"--offload-arch=", "--amdgpu-target=", "--cuda-gpu-arch="})) {
      options_.architectures.push_back(value);
    } else if (option.starts_with("--gantry-nvcc-arch=")) {
      add_nvcc_architecture(value);
    } else if (is_one_of(option, {"-fgpu-rdc", "-fcuda-rdc", "--gantry-rdc=true"})) {
      options_.is_relocatable = true;
    } else if (is_one_of(option, {"-fno-gpu-rdc", "--gantry-rdc=false"})) {
      options_.is_relocatable = false;
    } else if (is_one_of(option, {"--offload-host-only", "--cuda-host-only"})) {
      options_.skips_devices = true;
    } else if (option == "-Xcuda-ptxas") {
      options_.back_end.ptxas.push_back(value);
    } else if (option == "-Xoffload-linker") {
      options_.back_end.link.push_back(value);
    } else if (option == "-Xarch_device") {
      passes.push_back(value);
    } else if (option == "--gantry-line-tables") {
      options_.line_tables = true;
    } else if (option == "--gantry-fast-math") {
      passes.insert(passes.end(), kFastMaths.begin(), kFastMaths.end());
    } else if (option.starts_with("--gantry-fmad=")) {
      passes.emplace_back(value == "false" ? "-ffp-contract=off" : "-ffp-contract=fast");
    } else if (option.starts_with("--gantry-ftz=")) {
      passes.push_back(
          fmt::format("-f{}gpu-flush-denormals-to-zero", value == "false" ? "no-" : ""));
    } else if (option.starts_with("--cuda-path=")) {
      options_.cuda_path = value;
    } else {
      return is_one_of(option, {"--hip-link", "-fgpu-default-stream=legacy", "--offload-new-driver",
                                "--no-offload-new-driver", "-lamdhip64", "-lhiprtc", "-lcudart",
                                "-lcudart_static", "-lcudadevrt", "-lcuda"}) ||
             starts_with_any(option, {"--rocm-path=", "--hip-path="});
    }
    return true;
  }

  void observe(const std::string& option) {
    if (option.starts_with("-O")) {
      options_.has_level = true;
      const bool is_known = is_one_of(option, {"-O0", "-O1", "-O2", "-Os", "-Oz"});
      options_.back_end.level =
          is_known ? option : (is_one_of(option, {"-O", "-Og"}) ? "-O1" : "-O3");
    } else if (starts_with_any(option, {"-march=", "-mtune="})) {
      options_.back_end.cpu.push_back(option);
    } else if (is_openmp_option(option)) {
      options_.has_openmp = true;
    } else if (is_one_of(option, {"-g", "-g1", "-g2", "-g3", "-ggdb", "-gline-tables-only"})) {
      options_.line_tables = true;
    }
  }

  void read_clang_option(const Arguments& words) {
    const std::string& option = words.front();
    auto add_to = [&](Arguments& list) { list.insert(list.end(), words.begin(), words.end()); };
    observe(option);
    if (starts_with_any(option, {"-save-temps", "--save-temps"})) {
      options_.keeps_files = true;
    } else if (option == "-###") {
      options_.is_dry_run = true;
    } else if (option == "-Xarch_host") {
      options_.host_pass.push_back(words[1]);
    } else if (option.starts_with("-M") || option.starts_with("-Wp,-M")) {
      add_to(options_.host_pass);
    } else if (starts_with_any(option, {"-l", "-L", "-Wl,", "-Xlinker", "-static", "-fuse-ld="}) ||
               is_one_of(option, {"-shared", "-rdynamic", "-pie", "-no-pie", "-r", "-s", "-u", "-z",
                                  "-T", "-nostdlib"})) {
      add_to(options_.link);
    } else {
      options_.is_verbose |= option == "-v";
      const bool is_for_host =
          starts_with_any(option, {"-g", "-flto", "-fsanitize", "-fprofile", "-fcoverage", "-pg",
                                   "--coverage", "-fstack-", "-fcf-protection", "-finstrument"}) ||
          option == "-v";
      add_to(is_for_host ? options_.host_pass : options_.every_pass);
      // Such an option may be for the link too, as -pthread is.
      add_to(options_.link);
    }
  }

  std::deque<std::string> rest_;
  std::string language_;
  Options options_;
};

}  // namespace

Result<Options> parse_options(std::string_view program, const Arguments& arguments) {
  return Parser(arguments).parse(program);
}

}  // namespace gantry::cc::hip
