#include "simulators/hsa/isa/disassembler.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <mutex>

#include "simulators/common/report.h"
#include "support/system/shared_library.h"

namespace gantry::sim::hsa {
namespace {

// The versions whose text the parser has been tried on. The newer is first, because AMD's HIP may
// go on to load a build of the older one, and must not find ours under its name.
constexpr std::array kLibraries{"libLLVM.so.22.1", "libLLVM.so.19.1"};

// Version 19 does not see which half of a register a 16-bit instruction of gfx11 names.
std::span<const char* const> libraries_for(const Chip& chip) {
  return std::span(kLibraries).first(chip.generation == Generation::kGfx11 ? 1 : 2);
}

// From llvm-c/Disassembler.h, which is stable, and not worth a build dependency on all of LLVM.
struct Llvm {
  std::array<void (*)(), 3> initializers{};
  void* (*create)(const char* triple, const char* cpu, void* info, int tag_type, void* get_operand,
                  void* look_up_symbol) = nullptr;
  Disassembler::Function disassemble = nullptr;
};

constinit std::mutex llvm_mutex;

Result<SharedLibrary> open_library(const Chip& chip) {
  for (const char* name : libraries_for(chip)) {
    if (dlopen(name, RTLD_LAZY | RTLD_NOLOAD) != nullptr) {
      return SharedLibrary::open(name);
    }
  }
  for (const char* name : libraries_for(chip)) {
    if (Result<SharedLibrary> library = SharedLibrary::open(name); library.ok()) {
      return library;
    }
  }
  return error(GANTRY_ERROR_UNAVAILABLE, "running kernels on a {} needs {}; install libllvm22",
               chip.name, fmt::join(libraries_for(chip), " or "));
}

Result<Llvm> bind_llvm(const SharedLibrary& library) {
  Llvm bound;
  GANTRY_TRY(library.bind("LLVMInitializeAMDGPUTargetInfo", bound.initializers[0]));
  GANTRY_TRY(library.bind("LLVMInitializeAMDGPUTargetMC", bound.initializers[1]));
  GANTRY_TRY(library.bind("LLVMInitializeAMDGPUDisassembler", bound.initializers[2]));
  GANTRY_TRY(library.bind("LLVMCreateDisasmCPU", bound.create));
  GANTRY_TRY(library.bind("LLVMDisasmInstruction", bound.disassemble));
  return bound;
}

}  // namespace

const Disassembler& Disassembler::for_chip(const Chip& chip) {
  static constinit std::array<const Disassembler*, kChips.size()> made{};
  std::unique_lock lock(llvm_mutex);
  const Disassembler*& disassembler = made[&chip - kChips.data()];
  if (disassembler != nullptr) {
    return *disassembler;
  }
  // The thread that is in the dynamic loader may be about to come here.
  lock.unlock();
  const Llvm llvm = value_or_stop(bind_llvm(value_or_stop(open_library(chip))));
  lock.lock();
  if (disassembler == nullptr) {
    for (void (*initialize)() : llvm.initializers) {
      initialize();
    }
    void* context = llvm.create("amdgcn-amd-amdhsa", std::string(chip.name).c_str(), nullptr, 0,
                                nullptr, nullptr);
    if (context == nullptr) {
      stop(fmt::format("libLLVM has no disassembler for {}", chip.name));
    }
    disassembler = new Disassembler(llvm.disassemble, context);
  }
  return *disassembler;
}

std::optional<Disassembler::Line> Disassembler::read(Bytes code) const {
  std::array<char, 256> text{};
  std::lock_guard lock(llvm_mutex);
  size_t size = disassemble_(context_, code.data(), code.size(), 0, text.data(), text.size());
  if (size == 0) {
    return std::nullopt;
  }
  std::string line = text.data();
  line.erase(0, line.find_first_not_of(" \t"));
  line.erase(line.find_last_not_of(" \t\n") + 1);
  return Line{std::move(line), size};
}

}  // namespace gantry::sim::hsa
