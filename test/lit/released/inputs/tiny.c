// The least that a plugin must do. Its one device is the calling thread, on x86-64.
// docs/plugins.md walks through it.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <gantry/plugin.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct gantry_device {
  int32_t number;
};

struct gantry_module {
  int file;
  void* library;
};

struct gantry_queue {
  gantry_ticket last;
};

// ---- Errors -------------------------------------------------------------------------------------

static gantry_status failure(gantry_error_code code, const char* message) {
  gantry_error* error = malloc(sizeof *error + strlen(message) + 1);
  error->code = code;
  error->message = strcpy((char*)(error + 1), message);
  return error;
}

// ---- Devices ------------------------------------------------------------------------------------

static gantry_status init(const gantry_services* services, uint32_t* device_count) {
  services->log(GANTRY_LOG_INFO, "the tiny plugin starts");
  *device_count = 1;
  return NULL;
}

static void stop(void) {}

static gantry_status device_info(uint32_t index, gantry_device_info* info) {
  *info = (gantry_device_info){
      .type = GANTRY_DEVICE_CPU,
      .features = GANTRY_FEATURE_COPIES_PAGEABLE | GANTRY_FEATURE_NEEDS_NO_STAGING,
      .name = "Tiny",
      .architecture = "x86-64",
      .vendor = "example",
      .foreign_runtime = "none",
      .memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
      .compute_units = 1,
      .warp_size = 1,
      .max_threads_per_block = 1,
      .max_blocks = {1, 1, 1},
      .max_grid_threads = 1,
      .max_async_copy_bytes = 1 << 20,
  };
  return NULL;
}

// The table of sections comes last, so an image that has all of it is not cut short.
static uint32_t image_match(uint32_t index, const void* image, size_t bytes) {
  Elf64_Ehdr header;
  if (bytes < sizeof header) {
    return 0;
  }
  memcpy(&header, image, sizeof header);
  return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_X86_64 &&
         header.e_shoff <= bytes && header.e_shnum * sizeof(Elf64_Shdr) <= bytes - header.e_shoff;
}

static gantry_status device_open(uint32_t index, int32_t number, gantry_device** device) {
  *device = malloc(sizeof **device);
  (*device)->number = number;
  return NULL;
}

static void device_close(gantry_device* device) {
  free(device);
}

// ---- Memory -------------------------------------------------------------------------------------

static gantry_status mem_alloc(gantry_device* device, gantry_memory_kind kind, size_t bytes,
                               size_t alignment, void** address) {
  if (posix_memalign(address, alignment < sizeof(void*) ? sizeof(void*) : alignment, bytes) != 0) {
    return failure(GANTRY_ERROR_OUT_OF_MEMORY, "posix_memalign: ENOMEM");
  }
  return NULL;
}

static gantry_status mem_free(gantry_device* device, gantry_memory_kind kind, void* address) {
  free(address);
  return NULL;
}

// ---- Code ---------------------------------------------------------------------------------------

static gantry_status module_load(gantry_device* device, const void* image, size_t bytes,
                                 gantry_module** module) {
  if (image_match(0, image, bytes) == 0) {
    return failure(GANTRY_ERROR_INVALID_IMAGE, "it is not a whole shared object for x86-64");
  }
  // While the file stays open no other has its path, so each load gets globals of its own.
  const int file = memfd_create("tiny", MFD_CLOEXEC);
  char path[64];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  if (file < 0 || write(file, image, bytes) != (ssize_t)bytes) {
    close(file);
    return failure(GANTRY_ERROR_FAILED, "cannot write the image to a memory file");
  }
  void* library = dlopen(path, RTLD_NOW);
  if (library == NULL) {
    close(file);
    return failure(GANTRY_ERROR_INVALID_IMAGE, dlerror());
  }
  *module = malloc(sizeof **module);
  **module = (gantry_module){file, library};
  return NULL;
}

static gantry_status module_unload(gantry_module* module) {
  dlclose(module->library);
  close(module->file);
  free(module);
  return NULL;
}

// dlsym also finds what the image merely links against.
static gantry_status module_global(gantry_module* module, const char* name, void** address,
                                   size_t* bytes) {
  Dl_info place;
  void* owner = NULL;
  const Elf64_Sym* symbol = NULL;
  *address = dlsym(module->library, name);
  if (*address == NULL || !dladdr1(*address, &place, &owner, RTLD_DL_LINKMAP) ||
      owner != module->library || !dladdr1(*address, &place, (void**)&symbol, RTLD_DL_SYMENT)) {
    return failure(GANTRY_ERROR_NOT_FOUND, "the image has no such symbol");
  }
  *bytes = symbol->st_size;
  return NULL;
}

static gantry_status kernel_get(gantry_module* module, const char* name, gantry_kernel** kernel,
                                gantry_kernel_attributes* attributes) {
  size_t bytes = 0;
  *attributes = (gantry_kernel_attributes){1, 1, GANTRY_UNKNOWN, GANTRY_UNKNOWN, GANTRY_UNKNOWN};
  return module_global(module, name, (void**)kernel, &bytes);
}

// dlopen and dlclose run the constructors and destructors.
static gantry_status module_phase_kernel(gantry_module* module, gantry_module_phase phase,
                                         gantry_kernel** kernel) {
  *kernel = NULL;
  return NULL;
}

// ---- Work, which is over before each call returns -----------------------------------------------

static gantry_status queue_create(gantry_device* device, uint32_t flags, gantry_queue** queue) {
  *queue = calloc(1, sizeof **queue);
  return NULL;
}

static void queue_destroy(gantry_queue* queue) {
  free(queue);
}

static gantry_status queue_mark(gantry_queue* queue, uint32_t flags, gantry_ticket* ticket) {
  *ticket = ++queue->last;
  return NULL;
}

static gantry_status queue_poll(gantry_queue* queue, gantry_ticket* completed) {
  *completed = queue->last;
  return NULL;
}

// A function takes its first six words in registers, and the rest from the stack, which is where a
// large structure goes. It ignores those that it does not need.
enum { kInRegisters = 6, kMostArguments = 128 };
typedef struct {
  uint64_t words[kMostArguments - kInRegisters];
} Rest;
typedef void Kernel(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, Rest);

static gantry_status launch(gantry_queue* queue, const gantry_launch* request, uint32_t flags,
                            gantry_ticket* ticket) {
  uint64_t first[kInRegisters] = {0};
  Rest rest = {{0}};
  for (uint32_t i = 0; i < request->argument_count; i++) {
    if (i == kMostArguments || request->argument_sizes[i] != sizeof(uint64_t)) {
      return failure(GANTRY_ERROR_UNSUPPORTED, "a kernel takes up to 128 arguments of 8 bytes");
    }
    uint64_t* word = i < kInRegisters ? &first[i] : &rest.words[i - kInRegisters];
    memcpy(word, request->argument_values[i], sizeof *word);
  }
  ((Kernel*)request->kernel)(first[0], first[1], first[2], first[3], first[4], first[5], rest);
  return queue_mark(queue, flags, ticket);
}

static gantry_status copy(gantry_queue* queue, const gantry_copy* request, uint32_t flags,
                          gantry_ticket* ticket) {
  memcpy(request->to, request->from, request->bytes);
  return queue_mark(queue, flags, ticket);
}

// ---- The table ----------------------------------------------------------------------------------

const gantry_plugin_table* gantry_plugin(void) {
  static const gantry_plugin_table table = {
      .size = sizeof table,
      .version = GANTRY_PLUGIN_VERSION,
      .name = "tiny",
      .init = init,
      .shutdown = stop,
      .device_info = device_info,
      .image_match = image_match,
      .device_open = device_open,
      .device_close = device_close,
      .mem_alloc = mem_alloc,
      .mem_free = mem_free,
      .module_load = module_load,
      .module_unload = module_unload,
      .module_global = module_global,
      .kernel_get = kernel_get,
      .module_phase_kernel = module_phase_kernel,
      .queue_create = queue_create,
      .queue_destroy = queue_destroy,
      .queue_mark = queue_mark,
      .queue_poll = queue_poll,
      .launch = launch,
      .copy = copy,
  };
  return &table;
}
