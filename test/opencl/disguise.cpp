// A layer for the ICD loader that changes what a real driver says of its devices. DISGUISE holds
// any of these words, with commas between:
//
//   gpu, accelerator   the device's type
//   discrete           it cannot reach the host's ordinary memory
//   coarse             it has only coarse-grained SVM, and no USM
//   no-spirv, no-generic, no-variables
//   uuid=DIGITS        its UUID, as 32 hexadecimal digits
//   farewell           an exit handler of the driver's prints that word
//   freed              so does each clSVMFree
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

namespace {

cl_icd_dispatch driver;
cl_icd_dispatch ours;

// What follows the word, or null.
const char* after(const char* word) {
  const char* words = std::getenv("DISGUISE");
  const char* found = words != nullptr ? std::strstr(words, word) : nullptr;
  return found != nullptr ? found + std::strlen(word) : nullptr;
}

bool is(const char* word) {
  return after(word) != nullptr;
}

void change(cl_device_info question, void* answer) {
  auto* bits = static_cast<cl_bitfield*>(answer);
  const bool is_usm = question >= CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL &&
                      question <= CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL;
  if (question == CL_DEVICE_TYPE && (is("gpu") || is("accelerator"))) {
    *bits = is("gpu") ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ACCELERATOR;
  } else if (question == CL_DEVICE_SVM_CAPABILITIES && is("coarse")) {
    *bits = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
  } else if (question == CL_DEVICE_SVM_CAPABILITIES && is("discrete")) {
    *bits &= ~CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
  } else if ((is_usm && is("coarse")) ||
             (question == CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL && is("discrete")) ||
             (question == CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE && is("no-variables"))) {
    *bits = 0;
  } else if (question == CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT && is("no-generic")) {
    *static_cast<cl_bool*>(answer) = CL_FALSE;
  } else if (question == CL_DEVICE_IL_VERSION && is("no-spirv")) {
    *static_cast<char*>(answer) = '\0';
  } else if (question == CL_DEVICE_UUID_KHR && is("uuid=")) {
    for (size_t index = 0; index < CL_UUID_SIZE_KHR; ++index) {
      static_cast<cl_uchar*>(answer)[index] =
          std::stoi(std::string(after("uuid=") + 2 * index, 2), nullptr, 16);
    }
  }
}

cl_int get_device_info(cl_device_id device, cl_device_info question, size_t room, void* answer,
                       size_t* bytes) {
  const cl_int code = driver.clGetDeviceInfo(device, question, room, answer, bytes);
  if (code == CL_SUCCESS && answer != nullptr) {
    change(question, answer);
  }
  return code;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info /*question*/,
                                                                size_t /*room*/, void* answer,
                                                                size_t* /*bytes*/) {
  *static_cast<cl_layer_api_version*>(answer) = CL_LAYER_API_VERSION_100;
  return CL_SUCCESS;
}

extern "C" [[gnu::visibility("default")]] cl_int clInitLayer(cl_uint count,
                                                             const cl_icd_dispatch* below,
                                                             cl_uint* our_count,
                                                             const cl_icd_dispatch** our_table) {
  *our_count = std::min<size_t>(count, sizeof driver / sizeof(void*));
  std::memcpy(&driver, below, *our_count * sizeof(void*));
  ours = driver;
  ours.clGetDeviceInfo = get_device_info;
  *our_table = &ours;
  if (is("freed")) {
    ours.clSVMFree = [](cl_context context, void* address) {
      std::puts("freed");
      driver.clSVMFree(context, address);
    };
  }
  if (is("farewell")) {
    std::atexit([] { std::puts("farewell"); });
  }
  return CL_SUCCESS;
}
