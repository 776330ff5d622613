// The released plugin, with a table of TABLE_BYTES that ends where an unreadable page begins.
#define gantry_plugin released_table
#include "tiny.c"
#undef gantry_plugin

const gantry_plugin_table* gantry_plugin(void) {
  const size_t page = sysconf(_SC_PAGESIZE);
  const uint32_t bytes = atoi(getenv("TABLE_BYTES"));
  char* pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + page, page, PROT_NONE);
  char* table = pages + page - bytes;
  memcpy(table, released_table(), bytes < released_table()->size ? bytes : released_table()->size);
  memcpy(table, &bytes, sizeof bytes);
  return (const gantry_plugin_table*)table;
}
