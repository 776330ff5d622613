// Code object readers and executables.
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "simulators/hsa/api/call.h"
#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa {
namespace {

uint64_t add_reader(Call& call, std::vector<std::byte> bytes, std::optional<Bytes> lent) {
  uint64_t handle = Machine::new_handle();
  call->readers.emplace(handle, std::make_shared<Reader>(Reader{std::move(bytes), lent}));
  return handle;
}

std::vector<std::byte> copy_of(Bytes bytes) {
  return {bytes.begin(), bytes.end()};
}

void check_image_is_intact(const Reader& reader) {
  if (reader.lent &&
      !(host_has_mapped(as_address(reader.lent->data()), reader.lent->size()) &&
        std::memcmp(reader.lent->data(), reader.image.data(), reader.image.size()) == 0)) {
    broken(kReaderLifetime, "the image at {:#x} changed while its reader existed",
           as_address(reader.lent->data()));
  }
}

// Runs `use(executable)`, if the handle is good and the executable can still be changed.
template <class Use>
hsa_status_t with_unfrozen(Call& call, hsa_executable_t handle, Use use) {
  Executable* executable = call->find_executable(handle);
  if (executable == nullptr) {
    return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
  }
  return executable->frozen ? HSA_STATUS_ERROR_FROZEN_EXECUTABLE : use(*executable);
}

hsa_status_t create(Call& call, bool frozen, hsa_executable_t* out) {
  if (out == nullptr) {
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  out->handle = Machine::new_handle();
  call->executables.emplace(out->handle, Executable{frozen});
  return HSA_STATUS_SUCCESS;
}

hsa_status_t load(Call& call, Executable& executable, hsa_agent_t agent, const Reader& reader) {
  const Agent* gpu = call->agents.find(agent);
  if (gpu == nullptr || !gpu->is_gpu()) {
    return HSA_STATUS_ERROR_INVALID_AGENT;
  }
  check_image_is_intact(reader);
  {
    // Opening libLLVM waits for the dynamic loader, whose owner may be waiting for us.
    Unlocked unlocked(call.lock());
    Disassembler::for_chip(*gpu->chip);
  }
  auto object = std::make_shared<CodeObject>(*gpu, call->memory);
  hsa_status_t status = object->load(
      reader.image, {kImitatesOldRocr ? 5U : 6U, call->platform.xnack}, executable.definitions);
  if (status != HSA_STATUS_SUCCESS) {
    object->unload();
    return status;
  }
  for (const Symbol& symbol : object->symbols()) {
    call->symbols.emplace(as_address(&symbol), &symbol);
  }
  executable.objects.push_back(std::move(object));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t validate(Call& call, hsa_executable_t executable, uint32_t* result) {
  if (call->find_executable(executable) == nullptr) {
    return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
  }
  return result != nullptr ? answer<uint32_t>(result, 0) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

}  // namespace

GANTRY_HSA_EXPORT hsa_status_t hsa_code_object_reader_create_from_memory(
    const void* code_object, size_t size, hsa_code_object_reader_t* code_object_reader) {
  return enter(__func__, [&](Call& call) {
    if (code_object == nullptr || size == 0 || code_object_reader == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    Bytes image = as_bytes(code_object, size);
    code_object_reader->handle = add_reader(call, copy_of(image), image);
    return HSA_STATUS_SUCCESS;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_code_object_reader_create_from_file(
    hsa_file_t file, hsa_code_object_reader_t* code_object_reader) {
  return enter(__func__, [&](Call& call) {
    if (code_object_reader == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    struct stat about{};
    std::vector<std::byte> bytes(fstat(file, &about) == 0 ? about.st_size : 0);
    if (bytes.empty() || pread(file, bytes.data(), bytes.size(), 0) != about.st_size) {
      return HSA_STATUS_ERROR_INVALID_FILE;
    }
    code_object_reader->handle = add_reader(call, std::move(bytes), std::nullopt);
    return HSA_STATUS_SUCCESS;
  });
}

GANTRY_HSA_EXPORT hsa_status_t
hsa_code_object_reader_destroy(hsa_code_object_reader_t code_object_reader) {
  return enter(__func__, [&](Call& call) {
    auto entry = call->readers.extract(code_object_reader.handle);
    if (entry.empty()) {
      return HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER;
    }
    check_image_is_intact(*entry.mapped());
    if (entry.mapped().use_count() > 1) {
      broken(kReaderLifetime,
             "a reader was destroyed before an executable that was loaded from it");
    }
    return HSA_STATUS_SUCCESS;
  });
}

// The deprecated code objects are readers that own a copy.
GANTRY_HSA_EXPORT hsa_status_t hsa_code_object_deserialize(void* serialized_code_object,
                                                           size_t serialized_code_object_size,
                                                           const char* /*options*/,
                                                           hsa_code_object_t* code_object) {
  return enter(__func__, [&](Call& call) {
    if (serialized_code_object == nullptr || serialized_code_object_size == 0 ||
        code_object == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    code_object->handle = add_reader(
        call, copy_of(as_bytes(serialized_code_object, serialized_code_object_size)), std::nullopt);
    return HSA_STATUS_SUCCESS;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_code_object_destroy(hsa_code_object_t code_object) {
  return enter(__func__, [&](Call& call) {
    return call->readers.erase(code_object.handle) != 0 ? HSA_STATUS_SUCCESS
                                                        : HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_executable_create(hsa_profile_t /*profile*/,
                                                     hsa_executable_state_t executable_state,
                                                     const char* /*options*/,
                                                     hsa_executable_t* executable) {
  return enter(__func__, [&](Call& call) {
    return create(call, executable_state == HSA_EXECUTABLE_STATE_FROZEN, executable);
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_executable_create_alt(
    hsa_profile_t /*profile*/, hsa_default_float_rounding_mode_t /*default_float_rounding_mode*/,
    const char* /*options*/, hsa_executable_t* executable) {
  return enter(__func__, [&](Call& call) { return create(call, false, executable); });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_executable_load_agent_code_object(
    hsa_executable_t executable, hsa_agent_t agent, hsa_code_object_reader_t code_object_reader,
    const char* /*options*/, hsa_loaded_code_object_t* loaded_code_object) {
  return enter(__func__, [&](Call& call) {
    return with_unfrozen(call, executable, [&](Executable& found) {
      auto reader = call->readers.find(code_object_reader.handle);
      if (reader == call->readers.end()) {
        return HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER;
      }
      hsa_status_t status = load(call, found, agent, *reader->second);
      if (status == HSA_STATUS_SUCCESS) {
        found.readers.push_back(reader->second);
        if (loaded_code_object != nullptr) {
          loaded_code_object->handle = as_address(found.objects.back().get());
        }
      }
      return status;
    });
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_executable_load_code_object(hsa_executable_t executable,
                                                               hsa_agent_t agent,
                                                               hsa_code_object_t code_object,
                                                               const char* /*options*/) {
  return enter(__func__, [&](Call& call) {
    return with_unfrozen(call, executable, [&](Executable& found) {
      auto reader = call->readers.find(code_object.handle);
      return reader != call->readers.end() ? load(call, found, agent, *reader->second)
                                           : HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    });
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_executable_agent_global_variable_define(
    hsa_executable_t executable, hsa_agent_t agent, const char* variable_name, void* address) {
  return enter(__func__, [&](Call& call) {
    return with_unfrozen(call, executable, [&](Executable& found) {
      if (call->agents.find(agent) == nullptr || variable_name == nullptr) {
        return variable_name == nullptr ? HSA_STATUS_ERROR_INVALID_ARGUMENT
                                        : HSA_STATUS_ERROR_INVALID_AGENT;
      }
      bool is_new = found.definitions.emplace(variable_name, as_address(address)).second;
      return is_new ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED;
    });
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_executable_freeze(hsa_executable_t executable,
                                                     const char* /*options*/) {
  return enter(__func__, [&](Call& call) {
    return with_unfrozen(call, executable, [&](Executable& found) {
      found.frozen = true;
      for (const std::shared_ptr<CodeObject>& object : found.objects) {
        object->freeze();
        for (const Symbol& symbol : object->symbols()) {
          if (symbol.kernel) {
            call->kernels.emplace(symbol.address, &symbol);
          }
        }
      }
      return HSA_STATUS_SUCCESS;
    });
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_executable_validate(hsa_executable_t executable,
                                                       uint32_t* result) {
  return enter(__func__, [&](Call& call) { return validate(call, executable, result); });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_executable_validate_alt(hsa_executable_t executable,
                                                           const char* /*options*/,
                                                           uint32_t* result) {
  return enter(__func__, [&](Call& call) { return validate(call, executable, result); });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_executable_destroy(hsa_executable_t executable) {
  return enter(__func__, [&](Call& call) {
    auto entry = call->executables.extract(executable.handle);
    if (entry.empty()) {
      return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    }
    for (const std::shared_ptr<CodeObject>& object : entry.mapped().objects) {
      if (const Operation* kernel = object->dispatches().find_unsettled(call->order)) {
        broken(kExecutableInUse, "an executable was destroyed while {} may not have completed",
               kernel->name);
      }
      for (const Symbol& symbol : object->symbols()) {
        call->symbols.erase(as_address(&symbol));
        call->kernels.erase(symbol.address);
      }
      object->unload();
    }
    return HSA_STATUS_SUCCESS;
  });
}

}  // namespace gantry::sim::hsa
