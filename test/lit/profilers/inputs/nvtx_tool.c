// An NVTX injection library that prints each range as it opens, indented by its depth.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef void (*Function)(void);

typedef struct {
  size_t size;
  int (*get_module_function_table)(int module, Function*** table, unsigned* size);
} Callbacks;

typedef struct {
  uint16_t version, size;
  uint32_t category, color_type, color, payload_type, reserved;
  uint64_t payload;
  int32_t message_type;
  const char* message;
} Attributes;

enum { kCallbacksTable = 1, kModules = 7, kCore2 = 5, kPush = 4, kPop = 5, kCreateDomain = 12 };

static _Thread_local int depth;
static _Atomic int open_ranges;

static const void* create_domain(const char* name) {
  return name;
}

static int push(const char* domain, const Attributes* range) {
  const int is_text = range->size == sizeof *range && range->message_type == 1;
  printf("%s %.*s %s\n", domain, depth + 1, ">>>>>>>>", is_text ? range->message : "no text");
  ++open_ranges;
  return depth++;
}

static int pop(const char* domain) {
  if (depth == 0) {
    puts("a range was closed on another thread");
  }
  --open_ranges;
  return --depth;
}

static void must_not_be_called(void) {
  abort();
}

__attribute__((destructor)) static void report(void) {
  printf("%d ranges are open\n", open_ranges);
}

int InitializeInjectionNvtx2(const void* (*get_export_table)(uint32_t)) {
  const Callbacks* callbacks = get_export_table(kCallbacksTable);
  if (getenv("DECLINE") != NULL || callbacks->size < sizeof *callbacks) {
    return 0;
  }
  Function** table = NULL;
  unsigned size = 0;
  // As a real tool does, it fills every place of every module.
  for (int module = 1; module < kModules; module++) {
    if (!callbacks->get_module_function_table(module, &table, &size)) {
      return 0;
    }
    for (unsigned call = 1; call < size; call++) {
      *table[call] = must_not_be_called;
    }
  }
  callbacks->get_module_function_table(kCore2, &table, &size);
  *table[kCreateDomain] = (Function)create_domain;
  *table[kPush] = (Function)push;
  *table[kPop] = (Function)pop;
  return 1;
}
