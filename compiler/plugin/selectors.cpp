// Clang matches a `target_device` selector against the processor that it is compiling for, and not
// against a device. After a constant `device_num` it matches no `device` selector in the file.
// The parser keeps only the variant that it has chosen, so this shows only in the tokens.
#include "compiler/plugin/corrections.h"
#include "compiler/plugin/refusal.h"

namespace gantry::plugin {

TokenWatcher refuse_target_device(clang::ASTContext& context) {
  enum class Within { kCode, kDirective, kName, kSelector };
  return [&context, within = Within::kCode](const clang::Token& token) mutable {
    using namespace clang::tok;
    const llvm::StringRef word = token.is(identifier) ? token.getIdentifierInfo()->getName() : "";
    if (token.isOneOf(annot_pragma_openmp, annot_pragma_openmp_end)) {
      within = token.is(annot_pragma_openmp) ? Within::kDirective : Within::kCode;
    } else if (within == Within::kDirective && word == "target_device") {
      within = Within::kName;
    } else if (within == Within::kName && !token.is(equal)) {
      within = token.is(l_brace) ? Within::kSelector : Within::kDirective;
    } else if (within == Within::kSelector && token.is(r_brace)) {
      within = Within::kDirective;
    } else if (within == Within::kSelector && !token.isOneOf(l_paren, r_paren) && word != "kind" &&
               word != "any") {
      within = Within::kCode;
      refuse(context, token.getLocation(),
             "clang does not match a target_device selector against the device; choose with an "
             "'if' statement, or with a 'device' selector inside the target region");
    }
  };
}

}  // namespace gantry::plugin
