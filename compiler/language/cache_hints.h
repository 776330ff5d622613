// Loads and stores that advise the caches.
#pragma once

namespace gantry::language {

template <class T, size_t kAlignment>
struct ReadOnly {
  static __GANTRY_INLINE T load(const T* address) { return *address; }
};

#ifdef __GANTRY_NVPTX__
__GANTRY_INLINE char load_piece(const char* address) {
  return __nvvm_ldg_c(address);
}

__GANTRY_INLINE short load_piece(const short* address) {
  return __nvvm_ldg_s(address);
}

__GANTRY_INLINE int load_piece(const int* address) {
  return __nvvm_ldg_i(address);
}

// The optimiser takes apart what the wider built-ins load, and then forgets the advice.
__GANTRY_INLINE long load_piece(const long* address) {
  long piece;
  asm("ld.global.nc.b64 %0, [%1];" : "=l"(piece) : "l"(address));
  return piece;
}

__GANTRY_INLINE long2 load_piece(const long2* address) {
  long2 piece;
  asm("ld.global.nc.v2.b64 {%0, %1}, [%2];" : "=l"(piece.x), "=l"(piece.y) : "l"(address));
  return piece;
}

// An object goes through the cache for read-only data in pieces as wide as its alignment.
#define __GANTRY_READ_ONLY(Piece)                                                \
  template <class T>                                                             \
  struct ReadOnly<T, sizeof(Piece)> {                                            \
    static __GANTRY_INLINE T load(const T* address) {                            \
      Piece pieces[sizeof(T) / sizeof(Piece)];                                   \
      _Pragma("unroll") for (size_t i = 0; i < sizeof(T) / sizeof(Piece); ++i) { \
        pieces[i] = load_piece(reinterpret_cast<const Piece*>(address) + i);     \
      }                                                                          \
      return __builtin_bit_cast(T, pieces);                                      \
    }                                                                            \
  };

__GANTRY_READ_ONLY(char)
__GANTRY_READ_ONLY(short)
__GANTRY_READ_ONLY(int)
__GANTRY_READ_ONLY(long)
__GANTRY_READ_ONLY(long2)
#endif

}  // namespace gantry::language

template <class T>
__GANTRY_INLINE T __ldg(const T* address) {
  return gantry::language::ReadOnly < T,
         __is_trivially_copyable(T) ? alignof(T) : 0 > ::load(address);
}

// These only advise the caches, and the advice is dropped.
#define __GANTRY_HINTED(load, store)                                            \
  template <class T>                                                            \
  __GANTRY_INLINE T load(const T* address) {                                    \
    return *address;                                                            \
  }                                                                             \
  template <class T>                                                            \
  __GANTRY_INLINE void store(T* address, gantry::language::If<true, T> value) { \
    *address = value;                                                           \
  }

__GANTRY_HINTED(__ldca, __stwb)
__GANTRY_HINTED(__ldcs, __stcs)
