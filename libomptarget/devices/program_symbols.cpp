#include "libomptarget/devices/program_symbols.h"

#include "runtime/objects/symbol.h"
#include "runtime/process/host_objects.h"
#include "support/names.h"
#include "support/text.h"

namespace gantry {
namespace {

// What stands in an image for a `link` variable, and for every one under unified shared memory.
constexpr std::string_view kPointerSuffix = "_decl_tgt_ref_ptr";

using Programs = std::vector<std::shared_ptr<const Program>>;

class ProgramSymbol : public Symbol {
 public:
  ProgramSymbol(TargetDevice& on, const Program::Variable& variable,
                const std::shared_ptr<const Program>& program)
      : Symbol(on.device, variable.name, variable.host.bytes(),
               find_host_object(variable.host.begin).address_is_constant),
        target_(on),
        host_(variable.host),
        program_(program) {}

  bool has_ended() const { return program_.expired(); }

  // As a pending copy, it keeps another image's kernel from moving the variable.
  Status access(bool gives_address, const std::function<Status(uintptr_t)>& use) override {
    GANTRY_TRY(target_.images.load_variables(host_));
    PendingCopies pending;
    pending.add(host_);
    GANTRY_ASSIGN(uintptr_t address, begin(pending, gives_address));
    Status used = use(address);
    target_.data.lock().withdraw(pending);
    return used;
  }

 private:
  Result<uintptr_t> begin(PendingCopies& pending, bool gives_address) {
    GANTRY_ASSIGN(DataEnvironment::Access table, target_.data.lock_after_copies(host_));
    Mapping* mapping = table.table().find_containing(host_);
    if (has_ended() || mapping == nullptr) {
      return Status(GANTRY_ERROR_INVALID_HANDLE, "the library that defined it has been unloaded");
    }
    mapping->address_was_given |= gives_address;
    table.publish(pending);
    return mapping->device;
  }

  TargetDevice& target_;
  const AddressRange host_;
  const std::weak_ptr<const Program> program_;
};

// Several programs may define one variable. The oldest of them holds its host twin.
struct Definition {
  const Program::Variable* variable;
  std::shared_ptr<const Program> program;
};

template <class Test>
std::vector<Definition> definitions(const Programs& programs, Test test) {
  std::vector<Definition> found;
  for (const std::shared_ptr<const Program>& program : programs) {
    for (const Program::Variable& variable : program->variables) {
      auto is_same = [&](const Definition& other) { return other.variable->host == variable.host; };
      if (test(variable) && std::ranges::none_of(found, is_same)) {
        found.push_back({&variable, program});
      }
    }
  }
  return found;
}

uint64_t handle_of(TargetDevice& target, const Definition& definition) {
  struct Known {
    std::mutex mutex;
    std::map<std::pair<int, uintptr_t>, std::pair<uint64_t, const ProgramSymbol*>> symbols;
  };
  static auto* const known = new Known;
  std::scoped_lock lock(known->mutex);
  auto& [id, symbol] = known->symbols[{target.number(), definition.variable->host.begin}];
  if (symbol == nullptr || symbol->has_ended()) {
    std::ignore = release_handle<Symbol>(id);
    auto made = std::make_shared<ProgramSymbol>(target, *definition.variable, definition.program);
    id = add_handle<Symbol>(made);
    symbol = made.get();
  }
  return id;
}

Status has_no_storage(const Definition& pointer) {
  const std::string& name = pointer.variable->name;
  return error(GANTRY_ERROR_UNSUPPORTED, "{} has no storage of its own on the device: {}",
               in_quotes(demangle(name.substr(0, name.size() - kPointerSuffix.size()))),
               pointer.program->requires_unified_memory()
                   ? "under unified_shared_memory, kernels use the host's"
                   : "it is declared with `link`, so map it and use omp_get_mapped_ptr");
}

}  // namespace

Result<uint64_t> find_program_symbol(TargetDevice& target, uintptr_t host) {
  const Programs programs = target.images.programs();
  for (const std::shared_ptr<const Program>& program : programs) {
    const Program::Variable* variable = program->find_variable_in(AddressRange::of(host, 1));
    if (variable != nullptr && variable->host.begin == host) {
      return handle_of(target, {variable, program});
    }
    if (variable != nullptr) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT,
                   "{:#x} is {} bytes into {}; give the variable's own address, and an offset",
                   host, host - variable->host.begin, in_quotes(demangle(variable->name)));
    }
  }
  const std::vector<Definition> pointers = definitions(programs, [&](const auto& variable) {
    return variable.name.ends_with(kPointerSuffix) &&
           *static_cast<const uintptr_t*>(as_pointer(variable.host.begin)) == host;
  });
  if (!pointers.empty()) {
    return has_no_storage(pointers.front());
  }
  return error(GANTRY_ERROR_NOT_FOUND,
               "no `declare target` variable is at {:#x}; the compiler lists none that is static "
               "or hidden",
               host);
}

Result<uint64_t> find_program_symbol(TargetDevice& target, std::string_view name) {
  const Programs programs = target.images.programs();
  std::vector<std::string> names;
  const std::vector<Definition> found = definitions(programs, [&](const auto& variable) {
    names.push_back(variable.name);
    if (variable.name.ends_with(kPointerSuffix)) {
      names.back().resize(variable.name.size() - kPointerSuffix.size());
    }
    return is_spelling_of(name, names.back());
  });
  if (found.empty()) {
    return error(GANTRY_ERROR_NOT_FOUND, "no `declare target` variable is called {}; {}",
                 in_quotes(name), suggest_names(name, names));
  }
  if (found.size() > 1) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "{} libraries each have a variable of their own called {}; find it by its address",
                 found.size(), in_quotes(name));
  }
  if (found.front().variable->name.ends_with(kPointerSuffix)) {
    return has_no_storage(found.front());
  }
  return handle_of(target, found.front());
}

}  // namespace gantry
