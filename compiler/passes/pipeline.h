// The device pipeline: which passes run, in which order, on which code and for which devices.
//
// This is plain data, so that gantry-cc can read it without loading LLVM. docs/pipeline.md says how
// to add a pass.
#pragma once

#include "compiler/passes/row.h"

namespace gantry::passes {

constexpr unsigned kAnyLink = kOpenMp | kKernels;
constexpr unsigned kNvidiaAmd = kNvidia | kAmd;
constexpr unsigned kGpus = kNvidiaAmd | kIntel;

constexpr std::string_view kInlineRuntime = "globaldce,always-inline,globaldce";
constexpr std::string_view kSimplify =
    "globaldce,function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,adce),"
    "globaldce";

// clang-format off
constexpr Row kPipeline[] = {
  // Each row has a name, the sources and the devices that it is for, and then, unless it is a pass
  // of ours, LLVM's passes.

  // Give a file of Fortran its libraries. Code for Intel arrives as IR for NVIDIA.
  {"retarget",                   kFortranFile, kIntel},
  {"adopt-spirv-conventions",    kFortranFile, kIntel},
  {"use-library-maths",          kFortranFile, kGpus},
  {"link-fortran-library",       kFortranFile, kGpus | kHost},
  {"use-vendor-maths",           kFortranFile, kNvidiaAmd},

  // Lower CUDA and HIP. Code for Intel and the CPU arrives as IR for NVIDIA.
  {"join-static-twins",          kKernels, kGpus | kHost},
  {"reach-shared-definitions",   kKernels, kGpus | kHost},
  {"choose-exports",             kKernels, kGpus | kHost},
  {"list-signatures",            kKernels, kGpus | kHost},
  {"keep-cpu-helpers",           kKernels, kHost},
  {"order-lanes",                kKernels, kIntel | kHost},
  {"drop-unused",                kKernels, kGpus | kHost, "globaldce"},
  {"narrow-long-doubles",        kKernels, kGpus | kHost},
  {"retarget",                   kKernels, kIntel | kHost},
  {"lower-extern-shared",        kKernels, kIntel | kHost},
  {"build-spirv-kernels",        kKernels, kIntel},
  {"build-cpu-kernels",          kKernels, kHost},
  {"drop-unused",                kKernels, kHost, "globaldce"},
  {"make-shared-thread-local",   kKernels, kHost},
  {"lower-large-parameters",     kKernels, kGpus},
  {"link-printf",                kKernels, kNvidia},

  // Join the image to those of the program's other libraries.
  {"find-declared-variables",    kOpenMp,  kGpus | kHost},
  {"allow-own-polymorphism",     kOpenMp,  kGpus | kHost},
  {"export-code",                kOpenMp,  kGpus},
  {"import-code",                kOpenMp,  kGpus},
  {"define-indirect-lookup",     kOpenMp,  kGpus | kHost},
  {"translate-function-pointers",kOpenMp,  kGpus | kHost},
  {"share-variables",            kOpenMp,  kGpus | kHost},

  // Give SPIR-V the flat form, which is the only one that LLVM's optimiser is safe on.
  {"check-unoptimized",          kOpenMp,  kGpus},
  {"flatten",                    kAnyLink, kIntel},

  // Repair and lower OpenMP as the front end wrote it.
  {"forget-openmp-flags",        kOpenMp,  kGpus | kHost},
  {"check-synchronization",      kOpenMp,  kGpus | kHost},
  {"open-kernels",               kOpenMp,  kGpus},
  {"fix-teams-loops",            kOpenMp,  kGpus},
  {"fuse-combined-loops",        kOpenMp,  kGpus},
  {"join-chunk-bounds",          kOpenMp,  kGpus},
  {"saturate-loop-steps",        kOpenMp,  kGpus | kHost},
  {"keep-last-iteration-last",   kOpenMp,  kHost},
  {"narrow-detaching-teams",     kOpenMp,  kHost},
  {"distrust-parallel-loops",    kOpenMp,  kGpus | kHost},
  {"lower-reductions",           kOpenMp,  kGpus},
  {"lower-regions",              kOpenMp,  kGpus},
  {"lower-wide-atomics",         kOpenMp,  kGpus},
  {"align-allocated-locals",     kOpenMp,  kGpus},
  {"return-results-in-memory",   kOpenMp,  kNvidia},
  {"internalize-program",        kOpenMp,  kGpus},
  {"drop-unused",                kOpenMp,  kGpus | kHost, "globaldce"},
  {"check-wave-size",            kOpenMp,  kAmd},

  // Optimise the program alone, as the code of one thread.
  {"generalize-stack-parameters",kOpenMp,  kAmd},
  {"gather-serial-code",         kOpenMp,  kGpus},
  {"optimize-possible-waits",    kOpenMp,  kAmd},
  {"drop-vectorization-hints",   kAnyLink, kIntel},
  {"mark-callbacks",             kOpenMp,  kIntel},
  {"optimize-program",           kAnyLink, kIntel,  "lto-pre-link<O2>"},
  {"optimize-program",           kAnyLink, kAmd,    "lto-pre-link<O{}>"},
  {"optimize-program",           kOpenMp,  kNvidia, "lto-pre-link<O{}>"},
  {"check-not-emptied",          kAnyLink, kIntel},

  // Decide what each thread does, and where locals lie.
  {"list-pointers",              kOpenMp,  kGpus},
  {"count-accesses",             kOpenMp,  kGpus},
  {"divide-by-multiplying",      kOpenMp,  kGpus},
  {"mark-waits",                 kOpenMp,  kGpus},
  {"generalize-stack-parameters",kOpenMp,  kAmd},
  {"move-locals-to-heap",        kOpenMp,  kGpus},
  {"choose-modes",               kOpenMp,  kGpus},
  {"lower-private-atomics",      kOpenMp,  kGpus},
  {"allow-host-atomics",         kAnyLink, kAmd},
  {"guard-recursion",            kOpenMp,  kNvidiaAmd},
  {"keep-recursion-report",      kAnyLink, kIntel},
  {"stop-unrolling",             kOpenMp,  kNvidia},

  // Add the device runtime.
  {"link-runtime",               kOpenMp,  kNvidia},
  {"link-runtime",               kAnyLink, kAmd},
  {"internalize",                kOpenMp,  kNvidia},
  {"internalize",                kAnyLink, kAmd},
  {"link-flat-runtime",          kAnyLink, kIntel},
  {"keep-only-exports",          kAnyLink, kIntel},

  // Optimise the whole. What the first round of folding removes lets the second fold more.
  {"inline-runtime",             kOpenMp,  kNvidiaAmd, kInlineRuntime},
  {"inline-runtime",             kAnyLink, kIntel,     kInlineRuntime},
  {"fold-team-state",            kOpenMp,  kGpus},
  {"simplify",                   kOpenMp,  kGpus,      kSimplify},
  {"inline-runtime",             kOpenMp,  kGpus,      kInlineRuntime},
  {"fold-team-state",            kOpenMp,  kGpus},
  {"simplify",                   kOpenMp,  kGpus,      kSimplify},
  {"fold-team-state",            kOpenMp,  kGpus},
  {"align-barriers",             kOpenMp,  kGpus},
  {"drop-barriers",              kOpenMp,  kGpus},
  {"align-private-arrays",       kOpenMp,  kNvidiaAmd},
  {"optimize",                   kOpenMp,  kNvidiaAmd, "always-inline,lto<O{}>"},
  {"optimize",                   kAnyLink, kIntel,     "always-inline,lto<O2>"},
  {"optimize",                   kOpenMp,  kHost,      "default<O{}>"},
  {"optimize",                   kKernels, kNvidia,    "default<O{}>"},
  // Always at -O3, so that the runtime is inlined. Functions compiled at -O0 stay unoptimised.
  {"optimize",                   kKernels, kAmd,       "lto<O3>"},
  {"find-light-loops",           kOpenMp,  kGpus},
  {"avoid-fma-chains",           kOpenMp,  kIntel},
  {"overlap-loads",              kOpenMp,  kNvidiaAmd},
  {"count-held-parameters",      kOpenMp,  kNvidia},
  {"drop-shared-scopes",         kAnyLink, kAmd},
  {"mark-starts",                kOpenMp,  kNvidia},
  {"check-defined",              kOpenMp,  kGpus | kHost},
  {"break-type-cycles",          kOpenMp,  kNvidia},
  {"keep-section-bases-generic", kOpenMp,  kGpus},
  {"instrument",                 kOpenMp,  kNvidiaAmd | kHost},
  {"avoid-half-registers",       kAnyLink, kAmd},
  {"make-reducible",             kAnyLink, kAmd},

  // Remove what SPIR-V lacks, still in the flat form.
  {"release-optimizer-records",  kAnyLink, kIntel},
  {"lower-constructors",         kAnyLink, kIntel},
  {"inline-callback-callers",    kAnyLink, kIntel},
  {"drop-unused",                kAnyLink, kIntel, "globaldce"},
  {"lower-by-value",             kAnyLink, kIntel},
  {"lower-function-pointers",    kAnyLink, kIntel},
  {"lower-recursion",            kAnyLink, kIntel},
  {"inline-waits",               kAnyLink, kIntel},
  {"unlist-trapping-kernels",    kOpenMp,  kIntel},
  {"share-recursion-stacks",     kAnyLink, kIntel},
  {"fold-team-state",            kAnyLink, kIntel},
  {"simplify",                   kAnyLink, kIntel, kSimplify},
  {"lower-intrinsics",           kAnyLink, kIntel},
  {"check-supported",            kAnyLink, kIntel},
  {"avoid-doubles",              kAnyLink, kIntel},
  {"lower-dynamic-shared",       kAnyLink, kIntel},
  {"lower-initializers",         kAnyLink, kIntel},

  // Return to SPIR-V's address spaces, and leave only what its back end gets right.
  {"split-record-phis",          kAnyLink, kIntel},
  {"assign-address-spaces",      kAnyLink, kIntel},
  {"infer-address-spaces",       kAnyLink, kIntel, "function(infer-address-spaces)"},
  {"guard-host-atomics",         kAnyLink, kIntel},
  {"lower-atomics",              kAnyLink, kIntel},
  {"drop-dead-code",             kAnyLink, kIntel,
   "function(instsimplify,dce,unreachableblockelim)"},
  {"lower-stack-queries",        kAnyLink, kIntel},
  {"lower-waits",                kAnyLink, kIntel},
  {"hand-down",                  kAnyLink, kIntel},
  {"simplify-memory-accesses",   kAnyLink, kIntel},
  {"widen-odd-integers",         kAnyLink, kIntel},
  {"finish-symbols",             kAnyLink, kIntel},
  // Intel's compiler crashes on a phi that several cases of one switch lead to.
  {"lower-switches",             kAnyLink, kIntel, "globaldce,function(lower-switch,dce)"},
  {"make-reducible",             kAnyLink, kIntel},
  {"lower-pointer-phis",         kAnyLink, kIntel},
};

// LLVM's options, which hold for the whole pipeline and for the back end.
constexpr Row kLlvmOptions[] = {
  // The code object then has the layout that ld.lld's own optimiser would give it.
  {"-function-sections",                kAnyLink,   kAmd},
  {"-data-sections",                    kAnyLink,   kAmd},
  // That pass merges a comparison into the `and` before it, and can then reverse the flag's meaning
  // for a second comparison. Without it kernels have up to 4% more instructions.
  {"-disable-peephole",                 kAnyLink,   kAmd},
  // As far as nvcc unrolls, which is what such kernels have been tuned with.
  {"-unroll-threshold-aggressive=1000", kKernels,   kNvidia},
  {"-spirv-ext=+SPV_KHR_shader_clock",  kAnyLink,   kIntel},
  // SPIR-V has vectors of only a few shapes, and the driver's compiler takes them apart anyway.
  {"-vectorize-loops=false",            kAnyLink,   kIntel},
  {"-interleave-loops=false",           kAnyLink,   kIntel},
  {"-vectorize-slp=false",              kAnyLink,   kIntel},
  {"-disable-vector-combine",           kAnyLink,   kIntel},
  // The driver's compiler unrolls loops, knowing the hardware.
  {"-unroll-runtime=false",             kAnyLink,   kIntel},
  {"-unroll-allow-partial=false",       kAnyLink,   kIntel},
};
// clang-format on

}  // namespace gantry::passes
