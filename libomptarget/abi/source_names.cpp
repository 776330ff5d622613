#include "libomptarget/abi/source_names.h"

#include "support/text.h"

namespace gantry {
namespace {

// The fields between the semicolons, or none for the compiler's placeholder.
std::vector<std::string_view> fields_of(const char* text) {
  if (text == nullptr) {
    return {};
  }
  std::vector<std::string_view> fields = split(text, ';');
  if (fields.size() < 7 || fields[1] == "unknown") {
    return {};
  }
  return fields;
}

}  // namespace

std::string describe_location(const abi::Ident* where) {
  const std::vector<std::string_view> fields =
      fields_of(where != nullptr ? where->source : nullptr);
  if (fields.empty()) {
    return {};
  }
  // Counted from the end, since a file's name may hold semicolons itself.
  const auto line = fields.end() - 4;
  return fmt::format("{}:{}:{}", join(std::vector(fields.begin() + 1, line - 1), ";"), line[0],
                     line[1]);
}

std::string expression_of(const char* name) {
  if (name != nullptr && name[0] != ';') {
    return demangle(name);
  }
  const std::vector<std::string_view> fields = fields_of(name);
  if (fields.empty()) {
    return {};
  }
  // flang puts the file's absolute path first.
  const std::string_view expression = fields[1].starts_with('/') ? fields.end()[-5] : fields[1];
  // For a variable of an included file, flang gives its own record of the place instead.
  const bool is_nameless = expression == "unknown" || expression.starts_with("loc(fused<");
  return is_nameless ? std::string() : std::string(expression);
}

std::string describe_variable(const char* name, AddressRange range) {
  const std::string place = describe_range(range);
  const std::string expression = expression_of(name);
  return expression.empty() ? "the " + place : fmt::format("{} ({})", in_quotes(expression), place);
}

}  // namespace gantry
