// Checks for calls of gantry.h.
#pragma once

#include <gantry/gantry.h>

#include "device_memory.h"

__attribute__((noinline, unused)) static bool expect_code(int line, const char* call,
                                                          gantry_error_code got,
                                                          gantry_error_code wanted,
                                                          const char* words) {
  bool says_it = wanted == GANTRY_SUCCESS || strstr(gantry_last_error(), words) != NULL;
  if (got != GANTRY_SUCCESS && (got != wanted || !says_it)) {
    printf("line %d: the message is: %s\n", line, gantry_last_error());
  }
  return expect_equal(line, call, got, wanted) && expect_equal(line, words, says_it, true);
}

// Each gives whether it held. The failure's message must contain `words`.
#define EXPECT_OK(call) expect_code(__LINE__, #call, call, GANTRY_SUCCESS, "")
#define EXPECT_FAILS(call, code, words) \
  expect_code(__LINE__, #call, call, GANTRY_ERROR_##code, words)
