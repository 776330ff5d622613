// Clang names a kernel by its file, function and line, and makes it weak. So two objects from one
// source share kernels that differ, and so do two libraries. Here whatever belongs to one object
// gets a hash of that object in its name. The host's compilation chooses the names, and leaves
// them in its module for the devices' compilations.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/xxhash.h>

#include "compiler/plugin/corrections.h"
#include "compiler/plugin/entries.h"

namespace gantry::plugin {
namespace {

// Rows of an old name and a new one.
constexpr llvm::StringLiteral kRenamesTable = "gantry.renames";
constexpr llvm::StringLiteral kKernelPrefix = "__omp_offloading_";
constexpr llvm::StringLiteral kPointerSuffix = "_decl_tgt_ref_ptr";
// On every kind of GPU.
constexpr unsigned kTeamAddressSpace = 3;

using Renames = llvm::StringMap<std::string>;

std::string hash_of(llvm::StringRef bytes) {
  return llvm::utohexstr(llvm::xxh3_64bits(bytes), /*LowerCase=*/true);
}

std::string hash_of(const llvm::Module& module) {
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
  return hash_of(bitcode);
}

// The variable that a `link` entry, or any under unified memory, points to.
const llvm::GlobalValue* pointee_of(const llvm::GlobalVariable* pointer) {
  if (pointer == nullptr || !pointer->getName().ends_with(kPointerSuffix) ||
      !pointer->hasInitializer()) {
    return nullptr;
  }
  return dyn_cast<llvm::GlobalValue>(pointer->getInitializer()->stripPointerCasts());
}

bool belongs_to_one_object(const llvm::Module& host, const OffloadInfo& row) {
  if (row.kind == OffloadInfo::Kind::kKernel) {
    // Every object's copy of an inline function or a template is the same, so one kernel serves.
    const llvm::GlobalValue* parent = host.getNamedValue(row.parent);
    return parent == nullptr || !(parent->hasLinkOnceODRLinkage() || parent->hasWeakODRLinkage());
  }
  const llvm::GlobalVariable* variable = host.getNamedGlobal(row.name);
  if (const llvm::GlobalValue* pointee = pointee_of(variable)) {
    return pointee->hasLocalLinkage();
  }
  return row.kind == OffloadInfo::Kind::kIndirectFunction ||
         (variable != nullptr && variable->hasLocalLinkage() && !variable->isConstant());
}

// The runtime's messages read __omp_offloading_DEVICE_FILE_FUNCTION_lLINE, so that form stays.
std::string unique_name(llvm::StringRef name, const std::string& module_hash) {
  if (name.consume_front(kKernelPrefix)) {
    const auto [device, after_device] = name.split('_');
    const auto [file, rest] = after_device.split('_');
    return (kKernelPrefix + device + "_" + hash_of(module_hash + file.str()) + "_" + rest).str();
  }
  const llvm::StringRef suffix = name.consume_back(kPointerSuffix) ? kPointerSuffix : "";
  return (name + "_" + module_hash + suffix).str();
}

// A kernel's name is also a part of those of its key, its environment and its outlined regions.
std::optional<std::string> renamed(llvm::StringRef name, const Renames& renames) {
  if (const auto exact = renames.find(name); exact != renames.end()) {
    return exact->second;
  }
  const size_t start = name.find(kKernelPrefix);
  if (start == llvm::StringRef::npos) {
    return std::nullopt;
  }
  for (size_t end = name.size(); end > start; --end) {
    const bool ends_number =
        llvm::isDigit(name[end - 1]) && (end == name.size() || !llvm::isDigit(name[end]));
    const auto found = ends_number ? renames.find(name.slice(start, end)) : renames.end();
    if (found != renames.end()) {
      return (name.take_front(start) + found->second + name.drop_front(end)).str();
    }
  }
  return std::nullopt;
}

Renames choose_names(llvm::Module& host) {
  Renames renames;
  std::string module_hash;
  for (const OffloadInfo& row : read_offload_info(host)) {
    if (!belongs_to_one_object(host, row)) {
      continue;
    }
    if (module_hash.empty()) {
      module_hash = hash_of(host);
    }
    const std::string& name = renames[row.name] = unique_name(row.name, module_hash);
    add_row(host, kRenamesTable, {row.name, name});
  }
  return renames;
}

// Clang keeps a static variable alive with a global that points to it. No initialiser can hold an
// address in a team's memory.
void clear_keeper(llvm::GlobalVariable& variable) {
  for (llvm::GlobalVariable& global : variable.getParent()->globals()) {
    if (global.hasInitializer() && global.getInitializer()->stripPointerCasts() == &variable &&
        global.hasLocalLinkage() && global.getName().ends_with("ref")) {
      global.setInitializer(llvm::Constant::getNullValue(global.getValueType()));
    }
  }
}

void export_variable(llvm::GlobalVariable& variable, const std::string& name) {
  llvm::GlobalVariable* exported = &variable;
  // The host cannot reach a team's memory, but it has an entry for the variable all the same.
  if (variable.getAddressSpace() == kTeamAddressSpace) {
    clear_keeper(variable);
    llvm::Module& module = *variable.getParent();
    exported = new llvm::GlobalVariable(module, variable.getValueType(), false,
                                        llvm::GlobalValue::ExternalLinkage,
                                        llvm::Constant::getNullValue(variable.getValueType()));
  }
  exported->setName(name);
  exported->setLinkage(llvm::GlobalValue::ExternalLinkage);
  exported->setVisibility(llvm::GlobalValue::ProtectedVisibility);
}

}  // namespace

void name_entries_uniquely(llvm::Module& host) {
  const Renames renames = choose_names(host);
  for (Entry& entry : Entry::all_of(host)) {
    const std::optional<std::string> name = renamed(entry.name(), renames);
    auto* key = dyn_cast_or_null<llvm::GlobalVariable>(entry.address());
    const llvm::GlobalValue* pointee = pointee_of(key);
    const bool is_kernel = key != nullptr && key->getName().ends_with(".region_id");
    // Otherwise the loader would bind another library's code or entry to this one's key.
    if (name && (is_kernel || pointee != nullptr)) {
      key->setLinkage(llvm::GlobalValue::InternalLinkage);
    } else if (is_kernel || (pointee != nullptr && pointee->hasHiddenVisibility())) {
      key->setVisibility(llvm::GlobalValue::HiddenVisibility);
    }
    if (name) {
      entry.set_name(*name);
    }
  }
}

void follow_host_names(llvm::Module& device, const llvm::Module& host) {
  Renames renames;
  for (const TextRow& row : read_rows(host, kRenamesTable)) {
    renames[row[0]] = row[1];
  }
  for (const OffloadInfo& row : read_offload_info(host)) {
    llvm::GlobalVariable* variable = device.getNamedGlobal(row.name);
    if (row.kind == OffloadInfo::Kind::kVariable && variable != nullptr &&
        variable->hasLocalLinkage() && renames.contains(row.name)) {
      export_variable(*variable, renames.lookup(row.name));
      renames.erase(row.name);
    }
  }
  for (llvm::GlobalValue& symbol : device.global_values()) {
    if (const std::optional<std::string> name = renamed(symbol.getName(), renames)) {
      symbol.setName(*name);
    }
  }
}

}  // namespace gantry::plugin
