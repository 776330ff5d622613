#include "compiler/driver/compilers.h"

#include <algorithm>

namespace gantry::cc {

const Compiler* find_compiler(int version) {
  const Compiler* found = std::ranges::find(kCompilers, version, &Compiler::version);
  return found != std::end(kCompilers) ? found : nullptr;
}

std::string versions_with(unsigned features) {
  std::string text;
  for (const Compiler& compiler : kCompilers) {
    if (compiler.has(features)) {
      text += (text.empty() ? "" : " or ") + std::to_string(compiler.version);
    }
  }
  return text;
}

}  // namespace gantry::cc
