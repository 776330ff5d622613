// gantry.h: run-time compilation.
#include "compiler/client/client.h"
#include "runtime/api/call.h"
#include "runtime/objects/handles.h"
#include "runtime/process/host_objects.h"
#include "support/names.h"
#include "support/system/atomic_file.h"
#include "support/text.h"

namespace gantry {
namespace {

using compiler::Request;

struct UserCompilation {
  static constexpr HandleKind kHandleKind = {"compilation"};

  std::string saved;
  compiler::Manifest manifest;
  std::string log;
};

// Copies the caller's texts, and refuses one past the limit before it has read all of it.
class RequestReader {
 public:
  Result<Request> read(const gantry_compile_request& given) {
    Request request;
    gantry_source_file source = given.source;
    source.name = source.name != nullptr ? source.name : "source.cu";
    GANTRY_TRY(copy("architecture", given.architecture, request.architecture));
    GANTRY_TRY(copy("source", source, request.source));
    GANTRY_TRY(copy("headers", given.headers, given.header_count, request.headers));
    GANTRY_TRY(copy("options", given.options, given.option_count, request.options));
    GANTRY_TRY(copy("name_expressions", given.name_expressions, given.name_expression_count,
                    request.name_expressions));
    return request;
  }

 private:
  Status copy(const std::string& field, const char* given, std::string& text) {
    GANTRY_TRY(require(given, field.c_str()));
    const size_t length = strnlen(given, room_ + 1);
    if (length > room_) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "with `{}`, the request exceeds the limit of {}",
                   field, format_size(Request::kMostBytes));
    }
    room_ -= length;
    text.assign(given, length);
    return {};
  }

  Status copy(const std::string& field, gantry_source_file given, compiler::SourceFile& file) {
    GANTRY_TRY(copy(field + ".name", given.name, file.name));
    return copy(field + ".text", given.text, file.text);
  }

  template <class Given, class Item>
  Status copy(const char* field, const Given* given, size_t count, std::vector<Item>& items) {
    if (count > Request::kMostItems) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "there are {} `{}`, and the limit is {}", count,
                   field, Request::kMostItems);
    }
    GANTRY_TRY(count > 0 ? require(given, field) : Status());
    for (size_t index = 0; index < count; ++index) {
      GANTRY_TRY(copy(fmt::format("{}[{}]", field, index), given[index], items.emplace_back()));
    }
    return {};
  }

  size_t room_ = Request::kMostBytes;
};

template <class Use>
gantry_error_code with_compilation(const char* call, gantry_compilation_handle handle, Use use) {
  return api_call(call, [&]() -> Status {
    GANTRY_ASSIGN(auto found, find_handle<UserCompilation>(handle.id));
    return use(*found);
  });
}

}  // namespace

GANTRY_EXPORT gantry_error_code gantry_compile(const gantry_compile_request* request,
                                               gantry_compilation_handle* compilation) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(request, "request"));
    GANTRY_TRY(require(compilation, "compilation"));
    GANTRY_ASSIGN(const Request copied, RequestReader().read(*request));
    GANTRY_ASSIGN(compiler::Compilation result,
                  compiler::compile(copied, library_folder() + "/../bin"));
    std::string saved = encode(result);
    compilation->id = add_handle(std::make_shared<UserCompilation>(
        UserCompilation{std::move(saved), std::move(result.manifest), std::move(result.log)}));
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_compilation_get_image(gantry_compilation_handle compilation,
                                                             const void** image, size_t* bytes) {
  return with_compilation(__func__, compilation, [&](const UserCompilation& found) -> Status {
    GANTRY_TRY(require(image, "image"));
    GANTRY_TRY(require(bytes, "bytes"));
    *image = found.saved.data();
    *bytes = found.saved.size();
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_compilation_get_log(gantry_compilation_handle compilation,
                                                           const char** log) {
  return with_compilation(__func__, compilation, [&](const UserCompilation& found) -> Status {
    GANTRY_TRY(require(log, "log"));
    *log = found.log.c_str();
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_compilation_get_linker_name(
    gantry_compilation_handle compilation, const char* name_expression, const char** linker_name) {
  return with_compilation(__func__, compilation, [&](const UserCompilation& found) -> Status {
    GANTRY_TRY(require(name_expression, "name_expression"));
    GANTRY_TRY(require(linker_name, "linker_name"));
    const compiler::NamedSymbol* named = found.manifest.find(name_expression);
    if (named == nullptr) {
      return error(GANTRY_ERROR_NOT_FOUND, "{} is not one of the name expressions; {}",
                   in_quotes(name_expression),
                   suggest_names(name_expression, found.manifest.expressions()));
    }
    *linker_name = named->linker_name.c_str();
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_compilation_save(gantry_compilation_handle compilation,
                                                        const char* path) {
  return with_compilation(__func__, compilation, [&](const UserCompilation& found) -> Status {
    GANTRY_TRY(require(path, "path"));
    return save_file(path, found.saved);
  });
}

GANTRY_EXPORT gantry_error_code gantry_compilation_release(gantry_compilation_handle compilation) {
  return api_call(__func__,
                  [&] { return release_handle<UserCompilation>(compilation.id).take_status(); });
}

}  // namespace gantry
