#include "plugins-nextgen/amdgpu/module.h"

#include <elf.h>

#include "support/names.h"
#include "support/text.h"

namespace gantry::amdgpu {
namespace {

constexpr std::byte kAbiOfVersion5{3};

// ROCr would refuse these too, but without saying why.
Status check_loadable(const CodeObject& code, const Gpu& gpu) {
  if (gpu.match(code.target) == 0) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "the image is for {}, but the device is a {}",
                 code.target.spelling(), gpu.info.architecture);
  }
  if (!code.undefined_symbols.empty()) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "the image uses {}, which it does not define",
                 in_quotes(code.undefined_symbols.front()));
  }
  return {};
}

}  // namespace

Module::~Module() {
  if (executable_.handle != 0) {
    if (Status destroyed = ROCR_CALL(hsa_executable_destroy, executable_); !destroyed.ok()) {
      warn_if_failed(destroyed);
      // The reader must outlive the executable, and the image the reader.
      std::ignore = new (std::nothrow) std::vector(std::move(image_));
      return;
    }
  }
  if (reader_.handle != 0) {
    warn_if_failed(ROCR_CALL(hsa_code_object_reader_destroy, reader_));
  }
}

Status Module::load(Bytes image) {
  GANTRY_ASSIGN(CodeObject code, CodeObject::read(image));
  GANTRY_TRY(check_loadable(code, device_.gpu));
  for (KernelMetadata& kernel : code.kernels) {
    std::string name = kernel.name;
    kernels_.emplace(std::move(name), Kernel{std::move(kernel), &device_.gpu});
  }
  image_.assign(image.begin(), image.end());
  // For one chip, versions 5 and 6 differ only in this byte, and ROCr before 6.2 knows only 5.
  if (!code.target.is_generic()) {
    image_[EI_ABIVERSION] = kAbiOfVersion5;
  }
  Status loaded = load_executable();
  if (loaded.is(GANTRY_ERROR_INVALID_IMAGE) && code.target.is_generic()) {
    return error(GANTRY_ERROR_INVALID_IMAGE,
                 "{}; an older ROCr needs the program built for the chip itself", loaded.message());
  }
  return loaded;
}

Status Module::load_executable() {
  GANTRY_TRY(
      ROCR_CALL(hsa_code_object_reader_create_from_memory, image_.data(), image_.size(), &reader_));
  GANTRY_TRY(ROCR_CALL(hsa_executable_create_alt, HSA_PROFILE_FULL,
                       HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, nullptr, &executable_));
  GANTRY_TRY(ROCR_CALL(hsa_executable_load_agent_code_object, executable_, device_.gpu.agent,
                       reader_, nullptr, nullptr));
  return ROCR_CALL(hsa_executable_freeze, executable_, nullptr);
}

Result<hsa_executable_symbol_t> Module::find_symbol(const char* name,
                                                    hsa_symbol_kind_t kind) const {
  hsa_executable_symbol_t symbol{};
  hsa_symbol_kind_t found_kind{};
  Status found =
      ROCR_CALL(hsa_executable_get_symbol_by_name, executable_, name, &device_.gpu.agent, &symbol);
  if (!found.is(GANTRY_ERROR_NOT_FOUND)) {
    GANTRY_TRY(std::move(found));
    GANTRY_TRY(ROCR_CALL(hsa_executable_symbol_get_info, symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE,
                         &found_kind));
    if (found_kind == kind) {
      return symbol;
    }
  }
  return error(GANTRY_ERROR_NOT_FOUND, "the image has no {} {}",
               kind == HSA_SYMBOL_KIND_KERNEL ? "kernel descriptor" : "variable", in_quotes(name));
}

Status Module::find_global(const char* name, void** address, size_t* bytes) const {
  GANTRY_ASSIGN(hsa_executable_symbol_t symbol, find_symbol(name, HSA_SYMBOL_KIND_VARIABLE));
  uint64_t location = 0;
  uint32_t size = 0;
  GANTRY_TRY(ROCR_CALL(hsa_executable_symbol_get_info, symbol,
                       HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, &location));
  GANTRY_TRY(ROCR_CALL(hsa_executable_symbol_get_info, symbol,
                       HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE, &size));
  *address = as_pointer(location);
  *bytes = size;
  return {};
}

Result<Kernel*> Module::find_kernel(std::string_view name) {
  auto found = kernels_.find(name);
  if (found == kernels_.end()) {
    return error(GANTRY_ERROR_NOT_FOUND, "the image has no kernel {}", in_quotes(name));
  }
  Kernel& kernel = found->second;
  const KernelMetadata& metadata = kernel.metadata;
  std::scoped_lock lock(mutex_);
  if (kernel.lasting_name == nullptr) {
    GANTRY_ASSIGN(hsa_executable_symbol_t symbol,
                  find_symbol(metadata.descriptor_symbol.c_str(), HSA_SYMBOL_KIND_KERNEL));
    GANTRY_TRY(ROCR_CALL(hsa_executable_symbol_get_info, symbol,
                         HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel.descriptor));
    kernel.private_bytes =
        device_.private_bytes(metadata.private_bytes, metadata.has_dynamic_stack);
    kernel.lasting_name = keep_for_good(metadata.name);
  }
  return &kernel;
}

gantry_kernel_attributes Module::attributes_of(const Kernel& kernel) const {
  const KernelMetadata& metadata = kernel.metadata;
  return {
      .max_threads_per_block =
          std::min(metadata.max_threads, device_.gpu.info.max_threads_per_block),
      .warp_size = metadata.wave_size,
      .registers = metadata.vector_registers,
      .private_bytes = kernel.private_bytes,
      .static_shared_bytes = metadata.shared_bytes,
      .knows_spills = true,
      .spill_bytes = metadata.spill_bytes(),
  };
}

}  // namespace gantry::amdgpu
