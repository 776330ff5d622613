// A little of `std` needs no #include, and a source may still bring the real one or its own.
#if defined(REAL)
#include <algorithm>
#include <initializer_list>
#include <utility>
#elif defined(OWN)
namespace std {

template <class T>
class initializer_list {
  const T* first_;
  size_t size_;

 public:
  __device__ const T* begin() const { return first_; }
  __device__ const T* end() const { return first_ + size_; }
  __device__ size_t size() const { return size_; }
};

template <class T>
__device__ T&& move(T& value) {
  return static_cast<T&&>(value);
}

}  // namespace std
#endif

struct Count {
  __device__ Count(int) : value(-1) {}
  __device__ Count(const std::initializer_list<int>& list) : value(list.size()) {}
  int value;
};

__device__ int kind(const int&) {
  return 1;
}

__device__ int kind(int&&) {
  return 2;
}

template <class T>
__device__ int forwarded_kind(T&& value) {
  return kind(std::forward<T>(value));
}

extern "C" __global__ void digits(int* out) {
  const int count = Count{7}.value;
  using namespace std;
  int named = 0;
  for (int digit : {count, kind(move(named)), forwarded_kind(named), forwarded_kind(0)}) {
    *out = 10 * *out + std::abs(digit);
  }
}
