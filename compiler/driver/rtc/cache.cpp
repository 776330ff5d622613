#include "compiler/driver/rtc/cache.h"

#include <algorithm>
#include <set>

#include "support/log.h"
#include "support/text.h"

namespace gantry::rtc {
namespace {

namespace fs = std::filesystem;
using compiler::bytes_of;

// The first two add folders to clang's search.
constexpr const char* kFolderVariables[] = {"CPATH", "CPLUS_INCLUDE_PATH"};
constexpr const char* kOtherVariables[] = {"CCC_OVERRIDE_OPTIONS", "COMPILER_PATH", "LIBRARY_PATH"};

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Reading all of clang would take longer than most compilations.
std::string stamp_of(const fs::path& tool) {
  std::error_code ignored;
  return fmt::format("{} {} {}\n", fs::weakly_canonical(tool, ignored).string(),
                     fs::file_size(tool, ignored),
                     fs::last_write_time(tool, ignored).time_since_epoch().count());
}

std::vector<std::string> prerequisites_of(std::string_view rule) {
  std::vector<std::string> paths(1);
  for (size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
    const std::string_view pair = rule.substr(at, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      paths.back() += rule[++at];
    } else if (rule[at] == ' ' || rule[at] == '\n' || pair == "\\\n") {
      paths.emplace_back();
    } else {
      paths.back() += rule[at];
    }
  }
  std::erase(paths, "");
  return paths;
}

// Adds what each #include and __has_include of `text` spells out.
void add_included_names(std::string_view text, std::set<std::string>& names) {
  constexpr std::string_view kWord = "include";
  for (size_t at = text.find(kWord); at != std::string_view::npos; at = text.find(kWord, at + 1)) {
    const size_t open = text.find_first_not_of("_next \t(", at + kWord.size());
    if (open != std::string_view::npos && (text[open] == '<' || text[open] == '"')) {
      names.emplace(text.substr(open + 1, text.find_first_of(">\"\n", open + 1) - open - 1));
    }
  }
}

bool asks_the_time(std::string_view text) {
  return std::ranges::any_of(std::array{"__DATE__", "__TIME__", "__TIMESTAMP__"},
                             [&](auto macro) { return text.find(macro) != std::string::npos; });
}

}  // namespace

struct CompilationCache::Entry {
  static constexpr compiler::RecordFormat kFormat = {"GANTRYCE", 2, "cached compilation"};

  std::vector<std::string> headers;
  std::string fingerprint;
  std::string saved_compilation;

  static auto fields(auto& self) {
    return std::tie(self.headers, self.fingerprint, self.saved_compilation);
  }
};

CompilationCache::CompilationCache(DiskCache store, const compiler::Request& request,
                                   std::span<const fs::path> tools,
                                   std::vector<std::string> include_folders)
    : store_(std::move(store)), request_(request), include_folders_(std::move(include_folders)) {
  std::string setting = "gantry-rtc\n";
  for (const fs::path& tool : tools) {
    setting += stamp_of(tool);
  }
  for (const char* name : kFolderVariables) {
    const std::string_view folders = environment(name);
    setting += fmt::format("{}\n", folders);
    for (std::string_view folder :
         folders.empty() ? std::vector<std::string_view>() : split(folders, ':')) {
      include_folders_.emplace_back(folder);
    }
  }
  for (const char* name : kOtherVariables) {
    setting += fmt::format("{}\n", environment(name));
  }
  key_ = DiskCache::key_for(setting, bytes_of(encode(request)));
}

// Covers each header's contents, and whether each name that is asked for exists where the user's
// own files lie: in the folders of the options, and beside the file that asks.
Result<std::string> CompilationCache::fingerprint(std::span<const std::string> headers) const {
  std::string facts;
  auto note_existence = [&](const fs::path& folder, const std::set<std::string>& names) {
    std::error_code ignored;
    for (const std::string& name : names) {
      facts += fs::exists(folder / name, ignored) ? '1' : '0';
    }
  };
  std::set<std::string> all_names;
  auto examine = [&](std::string_view text, const std::optional<fs::path>& folder) {
    std::set<std::string> names;
    add_included_names(text, names);
    if (folder) {
      note_existence(*folder, names);
    }
    all_names.merge(names);
    const DiskCache::Digest digest = DiskCache::hash(bytes_of(text));
    facts += as_text(std::as_bytes(std::span(digest)));
    return asks_the_time(text) ? Status(GANTRY_ERROR_UNSUPPORTED, "it depends on the time")
                               : Status();
  };

  GANTRY_TRY(examine(encode(request_), std::nullopt));
  for (const fs::path header : headers) {
    GANTRY_ASSIGN(const std::string text, read_text(header));
    const bool is_users = std::ranges::any_of(include_folders_, [&](const std::string& folder) {
      return header.is_relative() || header.string().starts_with(folder);
    });
    GANTRY_TRY(examine(text, is_users ? std::optional(header.parent_path()) : std::nullopt));
    // A macro may have spelt its name.
    all_names.insert(header.filename());
  }
  for (const std::string& folder : include_folders_) {
    note_existence(folder, all_names);
  }
  return facts;
}

Result<compiler::Compilation> CompilationCache::read_entry() const {
  GANTRY_ASSIGN(const std::vector<std::byte> stored, store_.find(key_));
  GANTRY_ASSIGN(const Entry entry, compiler::decode<Entry>(stored));
  GANTRY_ASSIGN(const std::string now, fingerprint(entry.headers));
  if (now != entry.fingerprint) {
    return Status(GANTRY_ERROR_NOT_FOUND, "a header has changed");
  }
  return compiler::decode<compiler::Compilation>(bytes_of(entry.saved_compilation));
}

std::optional<compiler::Compilation> CompilationCache::find() const {
  Result<compiler::Compilation> found = read_entry();
  if (!found.ok()) {
    log(GANTRY_LOG_DEBUG, "compilation cache miss: {}", found.status().message());
    return std::nullopt;
  }
  log(GANTRY_LOG_DEBUG, "compilation cache hit: {}", in_quotes(store_.path_of(key_)));
  return std::move(*found);
}

Status CompilationCache::write_entry(const compiler::Compilation& compilation,
                                     const Workspace& workspace,
                                     std::string_view dependencies) const {
  Entry entry = {.headers = prerequisites_of(dependencies),
                 .saved_compilation = encode(compilation)};
  const std::string own = workspace.folder().filename();
  std::erase_if(entry.headers,
                [&](const std::string& path) { return path.find(own) != std::string::npos; });
  GANTRY_ASSIGN(entry.fingerprint, fingerprint(entry.headers));

  std::error_code ignored;
  const fs::file_time_type start = fs::last_write_time(workspace.source(), ignored);
  for (const std::string& header : entry.headers) {
    if (fs::last_write_time(header, ignored) > start) {
      return error(GANTRY_ERROR_FAILED, "{} changed while clang ran", in_quotes(header));
    }
  }
  return store_.store(key_, bytes_of(compiler::encode(entry)));
}

void CompilationCache::keep(const compiler::Compilation& compilation, const Workspace& workspace,
                            std::string_view dependencies) const {
  if (const Status kept = write_entry(compilation, workspace, dependencies); !kept.ok()) {
    log(GANTRY_LOG_INFO, "a compilation is not kept in the cache: {}", kept.message());
  }
}

}  // namespace gantry::rtc
