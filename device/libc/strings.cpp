// The parts of <string.h> that kernels commonly reach. A program may define its own.
#include "device/base/base.h"

extern "C" {

// No GPU has a library behind these built-ins: they become loops.
[[gnu::weak]] void* memset(void* to, int value, size_t bytes) {
  return __builtin_memset(to, value, bytes);
}

[[gnu::weak]] void* memcpy(void* to, const void* from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}

[[gnu::weak]] void* memmove(void* to, const void* from, size_t bytes) {
  return __builtin_memmove(to, from, bytes);
}

[[gnu::weak]] int memcmp(const void* left, const void* right, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) {
    int difference = static_cast<const uint8_t*>(left)[i] - static_cast<const uint8_t*>(right)[i];
    if (difference != 0) {
      return difference;
    }
  }
  return 0;
}

[[gnu::weak]] size_t strlen(const char* text) {
  size_t length = 0;
  while (text[length] != '\0') {
    ++length;
  }
  return length;
}

[[gnu::weak]] int strncmp(const char* left, const char* right, size_t most) {
  for (size_t i = 0; i < most; ++i) {
    int difference = static_cast<uint8_t>(left[i]) - static_cast<uint8_t>(right[i]);
    if (difference != 0 || left[i] == '\0') {
      return difference;
    }
  }
  return 0;
}

[[gnu::weak]] int strcmp(const char* left, const char* right) {
  return strncmp(left, right, SIZE_MAX);
}

[[gnu::weak]] void* memchr(const void* start, int value, size_t bytes) {
  auto* each = static_cast<uint8_t*>(const_cast<void*>(start));
  for (size_t i = 0; i < bytes; ++i) {
    if (each[i] == static_cast<uint8_t>(value)) {
      return each + i;
    }
  }
  return nullptr;
}

[[gnu::weak]] char* strchr(const char* text, int character) {
  return static_cast<char*>(memchr(text, character, strlen(text) + 1));
}

[[gnu::weak]] char* strrchr(const char* text, int character) {
  for (size_t i = strlen(text) + 1; i-- > 0;) {
    if (text[i] == static_cast<char>(character)) {
      return const_cast<char*>(text + i);
    }
  }
  return nullptr;
}

[[gnu::weak]] char* strcpy(char* to, const char* from) {
  return static_cast<char*>(memcpy(to, from, strlen(from) + 1));
}

}  // extern "C"
