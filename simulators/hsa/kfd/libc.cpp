// The functions of the C library through which ROCr reaches the driver. This library is preloaded,
// so the whole program calls these, and whatever is not for the driver goes on to the real ones.
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include <cstdarg>
#include <cstdio>

#include "simulators/hsa/kfd/driver.h"
#include "simulators/hsa/kfd/topology.h"

namespace gantry::sim::hsa::kfd {
namespace {

// Other libraries' constructors may call before this one's have run.
#define REAL(name)                                                                          \
  [] {                                                                                      \
    static const auto kNext = reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name)); \
    return kNext;                                                                           \
  }()

constexpr std::string_view kRenderNode = "/dev/dri/renderD";

// The list of nodes is the only folder that ROCr reads, and it reads it under a lock.
struct NodeList {
  unsigned next;
  dirent entry;
};
constinit NodeList node_list{};

bool is_node_list(const DIR* folder) {
  return static_cast<const void*>(folder) == &node_list;
}

// Empty for a path that is none of the driver's.
std::optional<int> open_device(std::string_view path) {
  if (path != "/dev/kfd" && !path.starts_with(kRenderNode)) {
    return std::nullopt;
  }
  const uint64_t gpu =
      path == "/dev/kfd"
          ? 0
          : parse_number(path.substr(kRenderNode.size())).value_or(0) - kFirstRenderMinor;
  if (gpu >= platform().gpus.size()) {
    errno = ENOENT;
    return -1;
  }
  return Driver::start().open(gpu);
}

std::optional<FILE*> open_topology(std::string_view path) {
  if (!path.starts_with(kTopologyFolder)) {
    return std::nullopt;
  }
  static auto* const files = new auto(describe_topology(platform()));
  auto found = files->find(path.substr(kTopologyFolder.size()));
  if (found == files->end()) {
    errno = ENOENT;
    return nullptr;
  }
  return fmemopen(found->second.data(), found->second.size(), "r");
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" {

int open(const char* path, int flags, ...) {
  if (std::optional<int> descriptor = open_device(path)) {
    return *descriptor;
  }
  va_list rest;
  va_start(rest, flags);
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return REAL(open)(path, flags, mode);
}
[[gnu::alias("open")]] int open64(const char* path, int flags, ...);

int ioctl(int descriptor, unsigned long request, ...) noexcept {
  va_list rest;
  va_start(rest, request);
  void* arguments = va_arg(rest, void*);
  va_end(rest);
  Driver* driver = _IOC_TYPE(request) == AMDKFD_IOCTL_BASE ? Driver::behind(descriptor) : nullptr;
  if (driver == nullptr) {
    return REAL(ioctl)(descriptor, request, arguments);
  }
  if (const int failure = driver->answer(_IOC_NR(request), arguments)) {
    errno = failure;
    return -1;
  }
  return 0;
}

FILE* fopen(const char* path, const char* mode) {
  const std::optional<FILE*> file = open_topology(path);
  return file ? *file : REAL(fopen)(path, mode);
}
[[gnu::alias("fopen")]] FILE* fopen64(const char* path, const char* mode);

DIR* opendir(const char* path) {
  const std::string_view name = path;
  if (!name.starts_with(kTopologyFolder) || name.substr(kTopologyFolder.size()) != "nodes") {
    return REAL(opendir)(path);
  }
  node_list.next = 0;
  return reinterpret_cast<DIR*>(&node_list);
}

dirent* readdir(DIR* folder) {
  if (!is_node_list(folder)) {
    return REAL(readdir)(folder);
  }
  if (node_list.next > platform().gpus.size()) {
    return nullptr;
  }
  set_text(node_list.entry.d_name, std::to_string(node_list.next++));
  return &node_list.entry;
}

int closedir(DIR* folder) {
  return is_node_list(folder) ? 0 : REAL(closedir)(folder);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop

}  // namespace gantry::sim::hsa::kfd
