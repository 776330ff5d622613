// Starting and stopping, and what the runtime says about the system.
#include "simulators/hsa/api/call.h"

namespace gantry::sim::hsa {
namespace {

// Newer than the headers that we build with.
constexpr int kSystemInfoXnackEnabled = 0x206;
constexpr int kSystemInfoExtensionMajor = 0x207;
constexpr int kSystemInfoExtensionMinor = 0x208;

#define GANTRY_STATUS_TEXT(status, text) std::pair<int, const char*>(status, #status ": " text)
constexpr std::array kStatusTexts{
    GANTRY_STATUS_TEXT(HSA_STATUS_SUCCESS, "no error"),
    GANTRY_STATUS_TEXT(HSA_STATUS_INFO_BREAK, "a callback ended the iteration"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR, "the call failed"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INVALID_ARGUMENT, "an argument is not valid"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INVALID_QUEUE_CREATION, "the agent has no such queues"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INVALID_ALLOCATION, "the allocation is not valid"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INVALID_AGENT, "the agent is not valid"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INVALID_SIGNAL, "the signal is not valid"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INVALID_QUEUE, "the queue is not valid"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "resources ran out"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT, "a packet is malformed"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_NOT_INITIALIZED, "the runtime has not been started"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
                       "the arguments do not fit together"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INVALID_ISA, "the ISA is not valid"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "the code object is not valid"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER, "the reader is not valid"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INVALID_EXECUTABLE, "the executable is not valid"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_FROZEN_EXECUTABLE, "the executable is frozen"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME, "no symbol has that name"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL, "the symbol is not valid"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED,
                       "the variable is defined already"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_VARIABLE_UNDEFINED, "a symbol is undefined"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_EXCEPTION, "a kernel raised a hardware exception"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INVALID_FILE, "the file cannot be read"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_INVALID_MEMORY_POOL, "the memory pool is not valid"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION,
                       "a kernel used an illegal address"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION, "a kernel ran an illegal instruction"),
    GANTRY_STATUS_TEXT(HSA_STATUS_ERROR_MEMORY_FAULT, "a kernel touched memory that is not there"),
};
#undef GANTRY_STATUS_TEXT

hsa_status_t describe_system(const Platform& platform, int attribute, void* value) {
  if (kImitatesOldRocr && attribute > HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT) {
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  switch (attribute) {
    case HSA_SYSTEM_INFO_VERSION_MAJOR:
    case kSystemInfoExtensionMajor:
      return answer<uint16_t>(value, 1);
    case HSA_SYSTEM_INFO_VERSION_MINOR:
      return answer<uint16_t>(value, kImitatesOldRocr ? 1 : 14);
    case kSystemInfoExtensionMinor:
      return answer<uint16_t>(value, 6);
    case HSA_SYSTEM_INFO_TIMESTAMP:
      return answer<uint64_t>(value, system_ticks());
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY:
      return answer<uint64_t>(value, kSystemTicksPerSecond);
    case HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT:
      return answer<uint64_t>(value, UINT64_MAX);
    case HSA_SYSTEM_INFO_ENDIANNESS:
      return answer<hsa_endianness_t>(value, HSA_ENDIANNESS_LITTLE);
    case HSA_SYSTEM_INFO_MACHINE_MODEL:
      return answer<hsa_machine_model_t>(value, HSA_MACHINE_MODEL_LARGE);
    case HSA_SYSTEM_INFO_EXTENSIONS:
      return answer_text(value, 128, "");
    case HSA_AMD_SYSTEM_INFO_BUILD_VERSION:
      return answer<const char*>(value, "gantry-sim");
    case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED:
      return answer<bool>(value, false);
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
    case kSystemInfoXnackEnabled:
      return answer<bool>(value, platform.xnack);
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

}  // namespace

GANTRY_HSA_EXPORT hsa_status_t hsa_init() {
  static Counter counter(__func__, Counter::Kind::kCall);
  return Call(counter).start_runtime();
}

GANTRY_HSA_EXPORT hsa_status_t hsa_shut_down() {
  return enter(__func__, [](Call& call) { return call.stop_runtime(); });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_status_string(hsa_status_t status, const char** status_string) {
  for (auto [code, text] : kStatusTexts) {
    if (code == status && status_string != nullptr) {
      *status_string = text;
      return HSA_STATUS_SUCCESS;
    }
  }
  return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

GANTRY_HSA_EXPORT hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void* value) {
  return enter(__func__, [&](Call& call) {
    return value != nullptr ? describe_system(call->platform, attribute, value)
                            : HSA_STATUS_ERROR_INVALID_ARGUMENT;
  });
}

GANTRY_HSA_EXPORT hsa_status_t
hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t callback, void* data) {
  return enter(__func__, [&](Call& call) {
    if (callback == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    call->callbacks.add_event_handler(callback, data);
    return HSA_STATUS_SUCCESS;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_async_function(void (*callback)(void* arg), void* arg) {
  return enter(__func__, [&](Call& call) {
    if (callback == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    call->callbacks.post(&call->callbacks, [=] { callback(arg); });
    return HSA_STATUS_SUCCESS;
  });
}

}  // namespace gantry::sim::hsa
