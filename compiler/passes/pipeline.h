// The device pipeline: which passes run, in which order, on which code and for which devices.
//
// This is plain data, so that gantry-cc can read it without loading LLVM. docs/pipeline.md says how
// to add a pass.
#pragma once

#include <algorithm>

#include "compiler/passes/row.h"

namespace gantry::passes {

constexpr unsigned kAnyOpenMp = kOpenMp | kOpenMpInClang;
constexpr unsigned kAnyLink = kOpenMp | kKernels;
constexpr unsigned kNvidiaAmd = kNvidia | kAmd;
constexpr unsigned kGpus = kNvidiaAmd | kIntel;

constexpr std::string_view kSimplify =
    "globaldce,function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,adce),"
    "globaldce";

// clang-format off
constexpr Row kPipeline[] = {
  // Each row has a name, the sources and the devices that it is for, and then, unless it is a pass
  // of ours, LLVM's passes.

  // Fix what flang's front end gets wrong.
  {"fix-flang-kernels",         kFortranFile, kNvidiaAmd},
  {"fix-flang-attributes",      kFortranFile, kNvidiaAmd},
  {"use-vendor-maths",          kFortranFile, kNvidiaAmd},

  // Lower CUDA and HIP. Code for Intel and the CPU arrives as IR for NVIDIA.
  {"choose-exports",            kKernels, kGpus | kHost},
  {"keep-cpu-helpers",          kKernels, kHost},
  {"drop-unused",               kKernels, kIntel | kHost, "globaldce"},
  {"retarget",                  kKernels, kIntel | kHost},
  {"lower-extern-shared",       kKernels, kIntel | kHost},
  {"build-spirv-kernels",       kKernels, kIntel},
  {"build-cpu-kernels",         kKernels, kHost},
  {"drop-unused",               kKernels, kHost, "globaldce"},
  {"make-shared-thread-local",  kKernels, kHost},
  {"lower-large-parameters",    kKernels, kGpus},
  {"link-printf",               kKernels, kNvidia},

  // Give SPIR-V the flat form, which is the only one that LLVM's optimiser is safe on.
  {"check-unoptimized",         kOpenMp,  kIntel},
  {"flatten",                   kAnyLink, kIntel},

  // Work on the program alone, before the device runtime is in it.
  {"share-lastprivates",        kOpenMp,  kIntel},
  {"drop-vectorization-hints",  kAnyLink, kIntel},
  {"mark-callbacks",            kOpenMp,  kIntel},
  {"optimize-program",          kAnyLink, kIntel, "lto-pre-link<O2>"},
  {"optimize-program",          kKernels, kAmd,   "lto-pre-link<O{}>"},
  {"check-not-emptied",         kAnyLink, kIntel},

  // Add the device runtime.
  {"link-runtime",              kOpenMp,  kNvidia},
  {"link-runtime",              kAnyLink, kAmd},
  {"internalize",               kOpenMp,  kNvidia},
  {"internalize",               kAnyLink, kAmd},
  {"link-flat-runtime",         kAnyLink, kIntel},
  {"keep-only-exports",         kAnyLink, kIntel},
  {"end-openmp-optimization",   kAnyLink, kIntel},

  // Optimise for NVIDIA and AMD. Code for the CPU device is optimised by clang or flang alone.
  {"drop-unused",               kAnyOpenMp, kNvidiaAmd | kHost, "globaldce"},
  // Without this, the OpenMP pass deletes calls that write only through a shared local. Clang 19 is
  // not given the row, because its link would build a kernel that crashes.
  {"propagate-constants",       kOpenMp,    kNvidiaAmd, "ipsccp"},
  {"optimize-openmp",           kAnyOpenMp, kNvidiaAmd, "openmp-opt-postlink"},
  // The runtime's call of a region's body can be inlined only after the runtime itself has been,
  // and instcombine has corrected the call's types. The next row inlines just once.
  {"inline-runtime",            kAnyOpenMp, kNvidiaAmd,
                                "always-inline,function(instcombine<no-verify-fixpoint>)"},
  {"optimize",                  kAnyOpenMp, kNvidiaAmd, "lto<O{}>"},
  {"optimize",                  kKernels,   kNvidia,    "default<O{}>"},
  // Always at -O3, so that the runtime is inlined. Functions compiled at -O0 stay unoptimised.
  {"optimize",                  kKernels,   kAmd,       "lto<O3>"},

  // Optimise for Intel. What the first round of folding removes lets the second fold more.
  {"inline-runtime",            kAnyLink, kIntel, "always-inline,globaldce"},
  {"simplify",                  kAnyLink, kIntel, kSimplify},
  {"fold-team-state",           kAnyLink, kIntel},
  {"simplify",                  kAnyLink, kIntel, kSimplify},
  {"fold-team-state",           kAnyLink, kIntel},
  {"optimize",                  kAnyLink, kIntel, "lto<O2>"},

  // Remove what SPIR-V lacks, still in the flat form.
  {"release-optimizer-records", kAnyLink, kIntel},
  {"lower-constructors",        kAnyLink, kIntel},
  {"inline-callback-callers",   kAnyLink, kIntel},
  {"drop-unused",               kAnyLink, kIntel, "globaldce"},
  {"lower-by-value",            kAnyLink, kIntel},
  {"lower-function-pointers",   kAnyLink, kIntel},
  {"inline-waits",              kAnyLink, kIntel},
  {"fold-team-state",           kAnyLink, kIntel},
  {"simplify",                  kAnyLink, kIntel, kSimplify},
  {"lower-intrinsics",          kAnyLink, kIntel},
  {"check-supported",           kAnyLink, kIntel},
  {"lower-dynamic-shared",      kAnyLink, kIntel},
  {"lower-initializers",        kAnyLink, kIntel},

  // Return to SPIR-V's address spaces, and leave only what its back end gets right.
  {"assign-address-spaces",     kAnyLink, kIntel},
  {"infer-address-spaces",      kAnyLink, kIntel, "function(infer-address-spaces)"},
  {"lower-atomics",             kAnyLink, kIntel},
  {"drop-dead-code",            kAnyLink, kIntel, "function(instsimplify,dce,unreachableblockelim)"},
  {"lower-stack-queries",       kAnyLink, kIntel},
  {"lower-waits",               kAnyLink, kIntel},
  {"simplify-memory-accesses",  kAnyLink, kIntel},
  {"widen-odd-integers",        kAnyLink, kIntel},
  {"finish-symbols",            kAnyLink, kIntel},
  // Intel's compiler crashes on a phi that several cases of one switch lead to.
  {"lower-switches",            kAnyLink, kIntel, "globaldce,function(lower-switch,dce)"},
};

// The OpenMP pass would fix a loop's default chunk, which the runtime chooses for each launch.
// Clang's own run of that pass needs the option too.
constexpr std::string_view kKeepDefaultChunkOpen = "-openmp-opt-disable-folding";

// LLVM's options, which hold for the whole pipeline and for the back end.
constexpr Row kLlvmOptions[] = {
  {kKeepDefaultChunkOpen,               kAnyOpenMp, kGpus},
  // ptxas would unroll the loop over each one-iteration chunk of a `parallel for`, at a great cost
  // in registers. The program's own loops were unrolled when it was compiled.
  {"-unroll-count=1",                   kAnyOpenMp, kNvidia},
  // The code object then has the layout that ld.lld's own optimiser would give it.
  {"-function-sections",                kAnyLink,   kAmd},
  {"-data-sections",                    kAnyLink,   kAmd},
  {"-spirv-ext=+SPV_KHR_shader_clock",  kAnyLink,   kIntel},
  // SPIR-V has vectors of only a few shapes, and the driver's compiler takes them apart anyway.
  {"-disable-vector-combine",           kAnyLink,   kIntel},
  // The driver's compiler unrolls loops, knowing the hardware.
  {"-unroll-runtime=false",             kAnyLink,   kIntel},
  {"-unroll-allow-partial=false",       kAnyLink,   kIntel},
};
// clang-format on

// A clang that links devices by itself cannot run a pass of ours.
static_assert(std::ranges::none_of(kPipeline, [](const Row& row) {
  return (row.sources & kOpenMpInClang) != 0 && row.llvm.empty();
}));

// Where LLVM's two vectorisers run, from -O2 on. These are the choices of LLVM's own linkers.
constexpr bool vectorizes_loops(Vendor vendor) {
  return (vendor & kNvidiaAmd) != 0;
}
constexpr bool vectorizes_blocks(Source source, Vendor vendor) {
  return vendor == kAmd || (vendor == kNvidia && source == kKernels);
}

}  // namespace gantry::passes
