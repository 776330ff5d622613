# Precompiled headers. Reading the standard library is about half the work of compiling a source.
#
# A project that fetches Gantry builds without them, since its flags may differ between targets.
# That build, in ./dev test --full, is also what finds a source that lacks an #include.

if(PROJECT_IS_TOP_LEVEL AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(GANTRY_PRECOMPILES ON)
endif()

set(GANTRY_COMMON_HEADERS <algorithm> <array> <atomic> <bit> <chrono> <condition_variable> <deque>
    <fmt/core.h> <functional> <map> <memory> <mutex> <optional> <set> <shared_mutex> <span> <string>
    <string_view> <thread> <unordered_map> <vector>)

# gantry_precompile(TARGET HEADER...) compiles the common headers, and these, with TARGET's flags.
function(gantry_precompile target)
  if(GANTRY_PRECOMPILES)
    target_precompile_headers(${target} PRIVATE ${GANTRY_COMMON_HEADERS} ${ARGN})
  endif()
endfunction()

# gantry_reuse_precompiled(TARGET OWNER) uses OWNER's headers. The two must agree in the options
# that shape code, such as -O and -fPIC.
function(gantry_reuse_precompiled target owner)
  if(GANTRY_PRECOMPILES)
    target_precompile_headers(${target} REUSE_FROM ${owner})
  endif()
endfunction()
