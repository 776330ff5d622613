#include "runtime/observers/nvtx_tool.h"

#include <array>

#include "support/system/shared_library.h"

namespace gantry {
namespace {

// The numbers and layouts in this file are NVTX's, and never change.
constexpr uint16_t kVersion = 3;
enum ExportTable : uint32_t { kCallbacks = 1, kVersionInfo = 3 };
// Those of the module "CORE2", which has the calls that take a domain.
enum Call { kDomainRangePushEx = 4, kDomainRangePop = 5, kDomainCreateA = 12 };
constexpr uint32_t kCore2 = 5;
// By module. The first call of each, like the first module, is not used.
constexpr std::array<uint32_t, 7> kCallCounts = {0, 16, 9, 15, 7, 16, 7};
constexpr uint32_t kMostCalls = 16;

struct EventAttributes {
  static constexpr int32_t kAscii = 1;

  uint16_t version = kVersion;
  uint16_t size = sizeof(EventAttributes);
  uint32_t category = 0;
  int32_t color_type = 0;
  uint32_t color = 0;
  int32_t payload_type = 0;
  int32_t reserved = 0;
  uint64_t payload = 0;
  int32_t message_type = kAscii;
  const char* message;
};

using Function = void (*)();

// A tool fills every module that it knows, whether or not we call any of it.
struct Module {
  std::array<Function, kMostCalls> functions;
  std::array<Function*, kMostCalls + 1> places;  // null at both ends
};
constinit std::array<Module, kCallCounts.size()> modules{};

int get_module_function_table(uint32_t number, Function*** table, uint32_t* size) {
  if (number == 0 || number >= modules.size()) {
    return 0;
  }
  Module& module = modules[number];
  for (uint32_t call = 1; call < kCallCounts[number]; ++call) {
    module.places[call] = &module.functions[call];
  }
  if (table != nullptr) {
    *table = module.places.data();
  }
  if (size != nullptr) {
    *size = kCallCounts[number];
  }
  return 1;
}

const void* get_export_table(uint32_t which) {
  static constexpr struct {
    size_t size = sizeof(*this);
    decltype(&get_module_function_table) get = get_module_function_table;
  } kCallbacksTable;
  static constexpr struct {
    size_t size = sizeof(*this);
    uint32_t version = kVersion;
    uint32_t reserved = 0;
    void (*set_injection_version)(uint32_t) = [](uint32_t /*version*/) {};
  } kVersionTable;
  if (which == kCallbacks) {
    return &kCallbacksTable;
  }
  return which == kVersionInfo ? &kVersionTable : nullptr;
}

// A call that the tool has left out does nothing.
template <class Returned, class... Args>
Returned call_tool(Call call, Args... arguments) {
  const Function function = modules[kCore2].functions[call];
  return function != nullptr ? reinterpret_cast<Returned (*)(Args...)>(function)(arguments...)
                             : Returned();
}

}  // namespace

Result<NvtxTool> NvtxTool::attach(const std::string& library, const char* domain) {
  GANTRY_ASSIGN(const SharedLibrary injection, SharedLibrary::open(library));
  int (*initialize)(decltype(&get_export_table)) = nullptr;
  GANTRY_TRY(injection.bind("InitializeInjectionNvtx2", initialize));
  if (initialize(get_export_table) == 0) {
    return Status(GANTRY_ERROR_UNSUPPORTED, "the tool declined");
  }
  return NvtxTool(call_tool<void*>(kDomainCreateA, domain));
}

void NvtxTool::push_range(const std::string& name) const {
  const EventAttributes attributes = {.message = name.c_str()};
  call_tool<int>(kDomainRangePushEx, domain_, &attributes);
}

void NvtxTool::pop_range() const {
  call_tool<int>(kDomainRangePop, domain_);
}

}  // namespace gantry
