#include "compiler/driver/rtc/workspace.h"

#include <algorithm>
#include <set>

#include "support/system/atomic_file.h"
#include "support/text.h"

namespace gantry::rtc {
namespace {

namespace fs = std::filesystem;

std::string line_directive(std::string_view file_name) {
  std::string directive = "#line 1 \"";
  for (const unsigned char letter : file_name) {
    const bool is_plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\' &&
                          letter != '?';  // which might start a trigraph
    directive += is_plain ? std::string(1, letter) : fmt::format("\\{:03o}", letter);
  }
  return directive + "\"\n";
}

std::string with_own_name(const compiler::SourceFile& file) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  const size_t start = file.text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  return line_directive(file.name) + file.text.substr(start);
}

// The empty lines end any comment, or line that is continued.
std::string naming_variable(size_t index, std::string expression) {
  std::ranges::replace_if(
      expression, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  const std::string place = line_directive("name expression " + in_quotes(expression));
  return fmt::format(
      "\n\n{0}extern \"C\" {{ __device__ auto* "
      "__gantry_name_{1}{{::__gantry_named(\n{0}{2}\n\n)}}; }}\n",
      place, index, expression);
}

Result<fs::path> place_of_header(const std::string& name) {
  fs::path place = fs::path(name).lexically_normal();
  if (place.is_absolute() || !place.has_filename() || place == "." || *place.begin() == "..") {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "a header cannot be called {}; its name is a file's relative path that does not "
                 "lead upwards",
                 in_quotes(name));
  }
  return place;
}

Status write_file(const fs::path& path, std::string_view text) {
  // A failure shows when the file is made.
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  return save_file(path, text);
}

}  // namespace

Status Workspace::write_inputs(const compiler::Request& request, std::string_view macros) const {
  std::set<fs::path> taken;
  for (const compiler::SourceFile& header : request.headers) {
    GANTRY_ASSIGN(const fs::path place, place_of_header(header.name));
    if (!taken.insert(place).second) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "two headers are called {}",
                   in_quotes(header.name));
    }
    GANTRY_TRY(write_file(headers() / place, with_own_name(header))
                   .within("the header " + in_quotes(header.name)));
  }
  GANTRY_TRY(write_file(this->macros(), line_directive("<options>").append(macros)));

  std::string text = with_own_name(request.source);
  for (size_t index = 0; index < request.name_expressions.size(); ++index) {
    text += naming_variable(index, request.name_expressions[index]);
  }
  return write_file(source(), text);
}

}  // namespace gantry::rtc
