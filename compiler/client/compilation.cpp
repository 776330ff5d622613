#include "compiler/client/compilation.h"

#include <algorithm>
#include <iterator>

namespace gantry::compiler {
namespace {

bool is_space(char letter) {
  return std::string_view(" \t\n\r\f\v").find(letter) != std::string_view::npos;
}

// Not isalnum, which follows the program's locale.
bool is_part_of_word(char letter) {
  return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z') || letter == '_' || letter == '$' ||
         static_cast<unsigned char>(letter) >= 0x80;
}

// The length of the character or string literal that `text` starts with.
size_t literal_length(std::string_view text) {
  size_t length = 1;
  while (length < text.size() && text[length] != text.front()) {
    length += text[length] == '\\' ? 2 : 1;
  }
  return std::min(length + 1, text.size());
}

// Keeps the spaces inside a literal, and one between two words.
std::string normal_form(std::string_view expression) {
  std::string result;
  bool after_space = false;
  while (!expression.empty()) {
    const char letter = expression.front();
    const bool after_word = !result.empty() && is_part_of_word(result.back());
    // After a digit, an apostrophe separates thousands.
    const bool after_digit = after_word && result.back() <= '9' && !after_space;
    const bool opens_literal = letter == '"' || (letter == '\'' && !after_digit);
    const size_t length = opens_literal ? literal_length(expression) : 1;
    if (after_space && after_word && is_part_of_word(letter)) {
      result += ' ';
    }
    after_space = is_space(letter);
    if (!after_space && !(result.empty() && letter == '&')) {
      result += expression.substr(0, length);
    }
    expression.remove_prefix(length);
  }
  return result;
}

}  // namespace

const NamedSymbol* Manifest::find(std::string_view expression) const {
  auto found = std::ranges::find(names, expression, &NamedSymbol::expression);
  if (found == names.end()) {
    found = std::ranges::find(names, normal_form(expression),
                              [](const NamedSymbol& name) { return normal_form(name.expression); });
  }
  return found != names.end() ? &*found : nullptr;
}

std::vector<std::string> Manifest::expressions() const {
  std::vector<std::string> all(names.size());
  std::ranges::transform(names, all.begin(), &NamedSymbol::expression);
  return all;
}

uint32_t Manifest::most_threads(std::string_view kernel) const {
  auto found = std::ranges::find(launch_bounds, kernel, &LaunchBound::kernel);
  return found != launch_bounds.end() ? std::clamp<uint64_t>(found->threads, 1, UINT32_MAX)
                                      : UINT32_MAX;
}

std::vector<IndirectParameter> Manifest::indirect_parameters_of(std::string_view kernel) const {
  std::vector<IndirectParameter> found;
  std::ranges::copy_if(indirect_parameters, std::back_inserter(found),
                       [&](const IndirectParameter& each) { return each.kernel == kernel; });
  return found;
}

std::optional<std::vector<Parameter>> Manifest::parameters_of(std::string_view kernel) const {
  auto found = std::ranges::find(signatures, kernel, &Signature::kernel);
  return found != signatures.end() ? std::optional(found->parameters) : std::nullopt;
}

Result<Bundle> read_as_bundle(Bytes bytes) {
  if (Bundle::kFormat.starts(bytes)) {
    return decode<Bundle>(bytes);
  }
  Bundle bundle;
  if (Compilation::kFormat.starts(bytes)) {
    GANTRY_ASSIGN(bundle.compilations.emplace_back(), decode<Compilation>(bytes));
  } else {
    bundle.compilations.push_back({std::string(as_text(bytes))});
  }
  return bundle;
}

}  // namespace gantry::compiler
