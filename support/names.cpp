#include "support/names.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <set>
#include <vector>

#include "support/text.h"

namespace gantry {
namespace {

constexpr size_t kMostSuggestions = 3;
// Longer names are cut short, because the edit distance takes quadratic time.
constexpr size_t kComparedLetters = 256;

std::string without_spaces(std::string_view text) {
  std::string result(text);
  std::erase_if(result, [](char letter) { return letter == ' ' || letter == '\t'; });
  return result;
}

// People leave out a function's parameters and result, and often its namespace.
size_t distance(std::string_view written, const std::string& name) {
  const std::string readable = demangle(name);
  std::string_view function = std::string_view(readable).substr(0, readable.find('('));
  if (function.starts_with("void ")) {
    function.remove_prefix(function.find(' ') + 1);
  }
  const std::string_view qualified = function.substr(0, function.find('<'));
  const std::string_view plain = qualified.substr(qualified.rfind(':') + 1);

  size_t least = SIZE_MAX;
  for (std::string_view spelling : {std::string_view(name), function, qualified, plain}) {
    least = std::min(least, edit_distance(written.substr(0, kComparedLetters),
                                          spelling.substr(0, kComparedLetters)));
  }
  return least;
}

std::string describe(const std::string& name) {
  const std::string readable = demangle(name);
  return readable == name ? in_quotes(name) : fmt::format("{} ({})", in_quotes(name), readable);
}

// flang writes names in lower case, each after a capital that says what it is: _QMmoduleFhostPname.
std::string demangle_fortran(const std::string& name) {
  if (name == "_QQmain") {
    return "the main program";
  }
  std::string readable;
  for (char letter : std::string_view(name).substr(2)) {
    if (letter < 'A' || letter > 'Z') {
      readable += letter;
    } else if (std::string_view("MSFPE").find(letter) == std::string_view::npos) {
      return name;
    } else if (!readable.empty() && !readable.ends_with(':')) {
      readable += "::";
    }
  }
  return readable.empty() ? name : readable;
}

}  // namespace

std::string demangle(const std::string& name) {
  if (name.starts_with("_Q")) {
    return demangle_fortran(name);
  }
  char* readable = name.starts_with("_Z")
                       ? __cxxabiv1::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                       : nullptr;
  std::string result = readable != nullptr ? readable : name;
  std::free(readable);
  return result;
}

std::string describe_kernel(std::string_view kernel_name) {
  // __omp_offloading_DEVICE_FILE_FUNCTION_lLINE
  const size_t file = kernel_name.find('_', kRegionPrefix.size());
  const size_t function = kernel_name.find('_', file + 1);
  const size_t line = kernel_name.rfind("_l");
  if (!kernel_name.starts_with(kRegionPrefix) || line == std::string_view::npos ||
      function >= line) {
    return fmt::format("kernel {}", in_quotes(kernel_name));
  }
  const std::string_view number = kernel_name.substr(line + 2);
  return fmt::format("the target region in {}, line {}",
                     demangle(std::string(kernel_name.substr(function + 1, line - function - 1))),
                     number.substr(0, number.find('_')));
}

const char* keep_for_good(const std::string& name) {
  struct Names {
    std::mutex mutex;
    std::set<std::string> kept;
  };
  static auto* const names = new Names;
  std::scoped_lock lock(names->mutex);
  return names->kept.insert(name).first->c_str();
}

bool is_spelling_of(std::string_view written, const std::string& linker_name) {
  return written == linker_name || without_spaces(written) == without_spaces(demangle(linker_name));
}

std::string suggest_names(std::string_view written, std::span<const std::string> names) {
  std::vector<std::pair<size_t, std::string>> ranked;
  for (const std::string& name : names) {
    ranked.emplace_back(distance(written, name), name);
  }
  std::ranges::sort(ranked);
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());

  std::vector<std::string> nearest;
  for (size_t i = 0; i < std::min(ranked.size(), kMostSuggestions); ++i) {
    nearest.push_back(describe(ranked[i].second));
  }
  if (nearest.empty()) {
    return "there are none";
  }
  return fmt::format("the nearest {} {}", nearest.size() == 1 ? "is" : "are", join(nearest, ", "));
}

}  // namespace gantry
