// Entry points and tables that no compiler makes, but that programs written for LLVM's library use.
// RUN: %cc %s -o %t && %run %t 2>&1 | FileCheck %s --allow-empty --implicit-check-not=gantry:
// UNSUPPORTED: stock-library
// Stock 19 has the older table only.

#include <stdint.h>

#include "expect.h"

typedef void DataCall(int64_t device, int32_t count, void** bases, void** begins, int64_t* sizes,
                      int64_t* types);
DataCall __tgt_target_data_begin, __tgt_target_data_end, __tgt_target_data_update;
void __tgt_rtl_init(void), __tgt_rtl_deinit(void);
void __tgt_register_lib(void*), __tgt_unregister_lib(void*);

enum { kTo = 1, kFrom = 2 };

static void call(DataCall* construct, int* item, int64_t type) {
  void* address = item;
  int64_t bytes = sizeof *item;
  construct(-1, 1, &address, &address, &bytes, &type);
}

static void data_constructs(void) {
  int value = 1;
  call(__tgt_target_data_begin, &value, kTo);
  __tgt_rtl_init();
  __tgt_rtl_deinit();
  for (int round = 1; round <= 2; round++) {
#pragma omp target map(alloc : value)
    value += 10;
    call(round == 1 ? __tgt_target_data_update : __tgt_target_data_end, &value, kFrom);
    EXPECT_EQ(value, 1 + 10 * round);
    EXPECT_EQ(omp_target_is_present(&value, omp_get_default_device()), round == 1);
  }
}

static void a_table_without_a_version(void) {
  struct {
    uint64_t zero;
    uint16_t version, language;
    uint32_t flags;
    uint64_t rest[5];
  } entry = {.language = 1};
  struct {
    int32_t image_count;
    void *images, *begin, *end;
  } descriptor = {.begin = &entry, .end = &entry + 1};
  __tgt_register_lib(&descriptor);
  __tgt_unregister_lib(&descriptor);
}

int main(int argc, char** argv) {
  CASE(data_constructs);
  CASE(a_table_without_a_version);
  return finish();
}
