#include "compiler/plugin/entries.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Frontend/Offloading/Utility.h>

namespace gantry::plugin {
namespace {

#if LLVM_VERSION_MAJOR >= 22
constexpr llvm::StringLiteral kEntrySection = "llvm_offload_entries";
enum EntryField : unsigned { kAddressField = 4, kNameField, kSizeField };
#else
constexpr llvm::StringLiteral kEntrySection = "omp_offloading_entries";
enum EntryField : unsigned { kAddressField = 0, kNameField, kSizeField };
#endif

OffloadInfo::Kind kind_of_variable(uint64_t flags) {
  switch (flags) {
    case 0:
    case 2:
      return OffloadInfo::Kind::kVariable;
    case 1:
      return OffloadInfo::Kind::kLinkPointer;
    case 8:
      return OffloadInfo::Kind::kIndirectFunction;
    default:
      return OffloadInfo::Kind::kOther;
  }
}

}  // namespace

std::vector<Entry> Entry::all_of(llvm::Module& module) {
  std::vector<Entry> entries;
  for (llvm::GlobalVariable& global : module.globals()) {
    if (global.getSection() == kEntrySection && global.getName().contains("offloading.entry.")) {
      entries.push_back(Entry(global));
    }
  }
  return entries;
}

void Entry::add(llvm::GlobalVariable& variable, llvm::StringRef name) {
  llvm::offloading::emitOffloadingEntry(*variable.getParent(),
#if LLVM_VERSION_MAJOR >= 22
                                        llvm::object::OFK_OpenMP, &variable, name,
                                        size_of(variable), 0, 0);
#else
                                        &variable, name, size_of(variable), 0, 0, kEntrySection);
#endif
}

llvm::Constant* Entry::field(unsigned index) const {
  return record_->getInitializer()->getAggregateElement(index)->stripPointerCasts();
}

llvm::GlobalValue* Entry::address() const {
  return dyn_cast<llvm::GlobalValue>(field(kAddressField));
}

llvm::StringRef Entry::name() const {
  llvm::StringRef name;
  getConstantStringInfo(field(kNameField), name);
  return name;
}

void Entry::set_name(llvm::StringRef name) {
  // The record is weak, and link-time optimisation would keep one of each name.
  record_->setName(record_->getName().drop_back(this->name().size()).str() + name);
  auto* old = cast<llvm::GlobalVariable>(field(kNameField));
  llvm::Constant* text = llvm::ConstantDataArray::getString(old->getContext(), name);
  auto* string =
      new llvm::GlobalVariable(*old->getParent(), text->getType(), true, old->getLinkage(), text);
  string->copyAttributesFrom(old);
  string->takeName(old);
  old->replaceAllUsesWith(string);
  old->eraseFromParent();
}

void Entry::set_size(uint64_t bytes) {
  auto* record = cast<llvm::ConstantStruct>(record_->getInitializer());
  llvm::SmallVector<llvm::Constant*> fields;
  for (llvm::Value* each : record->operand_values()) {
    fields.push_back(cast<llvm::Constant>(each));
  }
  fields[kSizeField] = llvm::ConstantInt::get(fields[kSizeField]->getType(), bytes);
  record_->setInitializer(llvm::ConstantStruct::get(record->getType(), fields));
}

// A kernel's row is 0, two numbers for its file, its parent and its line. Any other's is 1, its
// name and its flags.
std::vector<OffloadInfo> read_offload_info(const llvm::Module& host) {
  std::vector<OffloadInfo> rows;
  const llvm::NamedMDNode* table = host.getNamedMetadata("omp_offload.info");
  if (table == nullptr) {
    return rows;
  }
  for (const llvm::MDNode* row : table->operands()) {
    auto number = [&](unsigned index) {
      return llvm::mdconst::extract<llvm::ConstantInt>(row->getOperand(index))->getZExtValue();
    };
    auto hex = [&](unsigned index) { return llvm::utohexstr(number(index), /*LowerCase=*/true); };
    auto text = [&](unsigned index) {
      return cast<llvm::MDString>(row->getOperand(index))->getString().str();
    };
    if (number(0) == 0) {
      rows.push_back({OffloadInfo::Kind::kKernel,
                      "__omp_offloading_" + hex(1) + "_" + hex(2) + "_" + text(3) + "_l" +
                          std::to_string(number(4)),
                      text(3)});
    } else {
      rows.push_back({kind_of_variable(number(2)), text(1), ""});
    }
  }
  return rows;
}

void add_row(llvm::Module& host, llvm::StringRef table, const TextRow& row) {
  llvm::SmallVector<llvm::Metadata*> cells;
  for (const std::string& text : row) {
    cells.push_back(llvm::MDString::get(host.getContext(), text));
  }
  host.getOrInsertNamedMetadata(table)->addOperand(llvm::MDNode::get(host.getContext(), cells));
}

std::vector<TextRow> read_rows(const llvm::Module& host, llvm::StringRef table) {
  std::vector<TextRow> rows;
  if (const llvm::NamedMDNode* found = host.getNamedMetadata(table)) {
    for (const llvm::MDNode* cells : found->operands()) {
      TextRow& row = rows.emplace_back();
      for (const llvm::MDOperand& cell : cells->operands()) {
        row.emplace_back(cast<llvm::MDString>(cell)->getString());
      }
    }
  }
  return rows;
}

uint64_t size_of(const llvm::GlobalVariable& variable) {
  return variable.getParent()->getDataLayout().getTypeAllocSize(variable.getValueType());
}

}  // namespace gantry::plugin
