// The kernels and variables of executables.
#include "simulators/hsa/api/call.h"

namespace gantry::sim::hsa {
namespace {

constexpr uint32_t kKernargAlignment = 16;

// Those of every GPU if `gpu` is null.
std::vector<const Symbol*> symbols_of(const Executable& executable, const Agent* gpu) {
  std::vector<const Symbol*> symbols;
  for (const std::shared_ptr<CodeObject>& object : executable.objects) {
    for (const Symbol& symbol : object->symbols()) {
      if (gpu == nullptr || gpu == &object->gpu()) {
        symbols.push_back(&symbol);
      }
    }
  }
  return symbols;
}

hsa_status_t describe_kernel(const KernelDescriptor& kernel, hsa_executable_symbol_info_t attribute,
                             void* value) {
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
      return answer<uint32_t>(value, kernel.kernarg_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT:
      return answer<uint32_t>(value, kKernargAlignment);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
      return answer<uint32_t>(value, kernel.lds_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
      return answer<uint32_t>(value, kernel.private_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
      return answer<bool>(value, kernel.has_dynamic_stack());
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t describe_symbol(const Symbol& symbol, hsa_executable_symbol_info_t attribute,
                             void* value) {
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
      return answer<hsa_symbol_kind_t>(
          value, symbol.kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH:
      return answer<uint32_t>(value, symbol.name.size());
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME:
      return answer_text(value, symbol.name.size(), symbol.name);
    case HSA_EXECUTABLE_SYMBOL_INFO_AGENT:
      return answer<hsa_agent_t>(value, symbol.object->gpu().handle());
    case HSA_EXECUTABLE_SYMBOL_INFO_LINKAGE:
      return answer<hsa_symbol_linkage_t>(value, HSA_SYMBOL_LINKAGE_PROGRAM);
    case HSA_EXECUTABLE_SYMBOL_INFO_IS_DEFINITION:
      return answer<bool>(value, true);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
      return answer<uint64_t>(value, symbol.object->is_frozen() ? symbol.address : 0);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE:
      return answer<uint32_t>(value, symbol.size);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST:
      return answer<bool>(value, symbol.is_constant);
    default:
      return symbol.kernel ? describe_kernel(*symbol.kernel, attribute, value)
                           : HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

}  // namespace

GANTRY_HSA_EXPORT hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable,
                                                                 const char* symbol_name,
                                                                 const hsa_agent_t* agent,
                                                                 hsa_executable_symbol_t* symbol) {
  return enter(__func__, [&](Call& call) {
    const Executable* found = call->find_executable(executable);
    if (found == nullptr) {
      return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    }
    if (symbol_name == nullptr || symbol == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    // Without an agent only program-wide symbols are searched, and code objects have none.
    const Agent* gpu = agent != nullptr ? call->agents.find(*agent) : nullptr;
    for (const Symbol* candidate : symbols_of(*found, gpu)) {
      if (gpu != nullptr && candidate->name == symbol_name) {
        symbol->handle = as_address(candidate);
        return HSA_STATUS_SUCCESS;
      }
    }
    return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
  });
}

GANTRY_HSA_EXPORT hsa_status_t
hsa_executable_symbol_get_info(hsa_executable_symbol_t executable_symbol,
                               hsa_executable_symbol_info_t attribute, void* value) {
  return enter(__func__, [&](Call& call) {
    auto found = call->symbols.find(executable_symbol.handle);
    if (found == call->symbols.end()) {
      return HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL;
    }
    return value != nullptr ? describe_symbol(*found->second, attribute, value)
                            : HSA_STATUS_ERROR_INVALID_ARGUMENT;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_executable_iterate_symbols(
    hsa_executable_t executable,
    hsa_status_t (*callback)(hsa_executable_t exec, hsa_executable_symbol_t symbol, void* data),
    void* data) {
  return enter(__func__, [&](Call& call) {
    const Executable* found = call->find_executable(executable);
    if (found == nullptr || callback == nullptr) {
      return found == nullptr ? HSA_STATUS_ERROR_INVALID_EXECUTABLE
                              : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    return call.iterate(symbols_of(*found, nullptr), [&](const Symbol* symbol) {
      return callback(executable, {as_address(symbol)}, data);
    });
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_executable_iterate_agent_symbols(
    hsa_executable_t executable, hsa_agent_t agent,
    hsa_status_t (*callback)(hsa_executable_t exec, hsa_agent_t agent,
                             hsa_executable_symbol_t symbol, void* data),
    void* data) {
  return enter(__func__, [&](Call& call) {
    const Executable* found = call->find_executable(executable);
    const Agent* gpu = call->agents.find(agent);
    if (found == nullptr || gpu == nullptr) {
      return found == nullptr ? HSA_STATUS_ERROR_INVALID_EXECUTABLE
                              : HSA_STATUS_ERROR_INVALID_AGENT;
    }
    if (callback == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    return call.iterate(symbols_of(*found, gpu), [&](const Symbol* symbol) {
      return callback(executable, agent, {as_address(symbol)}, data);
    });
  });
}

}  // namespace gantry::sim::hsa
