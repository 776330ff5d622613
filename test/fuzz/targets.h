// One function for each parser, which feeds it arbitrary bytes. It aborts if the parser accepts
// them and then breaks a promise of its header; the sanitizers catch the rest.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "support/bytes.h"

namespace gantry::fuzz {

// images.cpp
void elf(Bytes input);
void image(Bytes input);
void amdgpu_metadata(Bytes input);
void target_id(Bytes input);
void kernel_name(Bytes input);

// records.cpp
void entry_table(Bytes input);
void environment(Bytes input);
void printf_record(Bytes input);
void printf_ring(Bytes input);
void cache_file(Bytes input);
void saved_compilation(Bytes input);

inline void require(bool holds, const char* promise) {
  if (!holds) {
    std::fprintf(stderr, "broken promise: %s\n", promise);
    std::abort();
  }
}

}  // namespace gantry::fuzz

#define REQUIRE(promise) ::gantry::fuzz::require(static_cast<bool>(promise), #promise)
