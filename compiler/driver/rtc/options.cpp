#include "compiler/driver/rtc/options.h"

#include <algorithm>

#include "compiler/driver/kernels/front_end.h"
#include "support/text.h"

namespace gantry::rtc {
namespace {

struct Synonym {
  std::string_view nvrtc;
  std::string_view clang;
};

// A name that ends in '=' keeps its value. NVRTC takes one dash or two.
constexpr Synonym kSynonyms[] = {
    {"std=", "-std="},
    {"define-macro=", "-D"},
    {"undefine-macro=", "-U"},
    {"include-path=", "-I"},
    {"pre-include=", "-include"},
    {"maxrregcount=", "--maxrregcount="},
    {"use_fast_math", "--use_fast_math"},
    {"fmad=true", "-ffp-contract=fast"},
    {"fmad=false", "-ffp-contract=off"},
    {"ftz=true", "-fgpu-flush-denormals-to-zero"},
    {"ftz=false", "-fno-gpu-flush-denormals-to-zero"},
    {"disable-warnings", "-w"},
    {"lineinfo", "-g"},
    {"generate-line-info", "-g"},
    {"G", "-g"},
    {"device-debug", "-g"},
};

// NVRTC's, which ask for what is so anyway, or allow what need not be.
constexpr std::string_view kNeedless[] = {"default-device",
                                          "device-as-default-execution-space",
                                          "extra-device-vectorization",
                                          "prec-div=true",
                                          "prec-div=false",
                                          "prec-sqrt=true",
                                          "prec-sqrt=false"};

constexpr std::string_view kFolderOptions[] = {"-I", "-isystem", "-iquote", "-idirafter"};
constexpr std::string_view kOtherOptionsWithValues[] = {"-D", "-U", "-include"};
constexpr std::string_view kLevels[] = {"-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"};

// Of the -f options that have a value, those whose value is not a file.
constexpr std::string_view kPlainValues[] = {"-fbracket-depth=",
                                             "-fcomplex-arithmetic=",
                                             "-fconstexpr-",
                                             "-fdenormal-fp-math=",
                                             "-fdiagnostics-",
                                             "-ferror-limit=",
                                             "-ffp-",
                                             "-fmacro-backtrace-limit=",
                                             "-fmessage-length=",
                                             "-ftemplate-"};

// Empty if it starts with none.
std::string_view prefix_of(std::string_view option, std::span<const std::string_view> prefixes) {
  auto found = std::ranges::find_if(prefixes, [&](auto each) { return option.starts_with(each); });
  return found != prefixes.end() ? *found : "";
}

std::string_view without_dashes(std::string_view option) {
  if (!option.starts_with('-')) {
    return "";
  }
  return option.substr(option.starts_with("--") ? 2 : 1);
}

std::string in_clangs_spelling(std::string_view option) {
  const std::string_view name = without_dashes(option);
  for (const auto [nvrtc, clang] : kSynonyms) {
    if (name == nvrtc || (nvrtc.ends_with('=') && name.starts_with(nvrtc))) {
      return std::string(clang).append(name.substr(nvrtc.size()));
    }
  }
  return std::string(option);
}

bool is_for_front_end(std::string_view option) {
  if (option.starts_with("-f")) {
    return option.find('=') == std::string_view::npos || !prefix_of(option, kPlainValues).empty();
  }
  // With a comma, it would pass options to another tool.
  const bool is_warning = option.starts_with("-W") && option.find(',') == std::string_view::npos;
  return is_warning || option == "-w" || option.starts_with("-pedantic") ||
         option.starts_with("-std=");
}

Status add_with_value(std::string_view name, std::string_view value, Options& options) {
  if (value.empty()) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "the option {} needs a value", name);
  }
  if (value.find_first_of("\n\r") != std::string_view::npos) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "the value of {}, {}, has a line break", name,
                 in_quotes(value));
  }
  // An empty line follows each, in case it ends in a backslash.
  if (name == "-D") {
    const size_t equals = value.find('=');
    options.macros +=
        fmt::format("#define {} {}\n\n", value.substr(0, equals),
                    equals == std::string_view::npos ? "1" : value.substr(equals + 1));
  } else if (name == "-U") {
    options.macros += fmt::format("#undef {}\n\n", value);
  } else {
    // On its own, clang would take a value that starts with '@' for a file of more options.
    const std::string path = (value.starts_with('@') ? "./" : "") + std::string(value);
    options.front_end.insert(options.front_end.end(), {std::string(name), path});
    if (name != "-include") {
      options.include_folders.push_back(path);
    }
  }
  return {};
}

Status add_option(const std::string& option, Options& options) {
  for (std::string_view name :
       {prefix_of(option, kFolderOptions), prefix_of(option, kOtherOptionsWithValues)}) {
    if (!name.empty()) {
      return add_with_value(name, trim(std::string_view(option).substr(name.size())), options);
    }
  }
  if (is_one_of(option, kLevels)) {
    options.back_end.level = option;
  } else if (option == "-g" || option == "-gline-tables-only") {
    options.line_tables = true;
    options.back_end.ptxas.emplace_back("-lineinfo");
  } else if (option == "--use_fast_math") {
    options.front_end.insert(options.front_end.end(), cc::kFastMaths.begin(), cc::kFastMaths.end());
  } else if (option.starts_with("--maxrregcount=")) {
    options.back_end.ptxas.push_back(option);
  } else if (option.starts_with("-mcode-object-version=") || option == "-munsafe-fp-atomics") {
    options.amd.push_back(option);
  } else if (option.starts_with("-march=") || option.starts_with("-mtune=")) {
    options.back_end.cpu.push_back(option);
  } else if (is_for_front_end(option)) {
    options.front_end.push_back(option);
  } else if (!is_one_of(without_dashes(option), kNeedless)) {
    const bool names_chip = option.find("arch") != std::string::npos;
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "run-time compilation does not take the option {}; {}", in_quotes(option),
                 names_chip ? "the architecture is given apart from the options"
                            : "it takes -D, -U, -I, -include, -std=, -O, -g, -W and -f options, "
                              "one in each text");
  }
  return {};
}

}  // namespace

bool takes_next_argument(std::string_view option) {
  return is_one_of(option, kFolderOptions) || is_one_of(option, kOtherOptionsWithValues);
}

Result<Options> parse_options(std::span<const std::string> given) {
  Options options;
  for (size_t i = 0; i < given.size(); ++i) {
    const std::string& option = given[i];
    if (takes_next_argument(option) && i + 1 < given.size()) {
      GANTRY_TRY(add_with_value(option, given[++i], options));
    } else {
      GANTRY_TRY(add_option(in_clangs_spelling(trim(option)), options));
    }
  }
  return options;
}

}  // namespace gantry::rtc
