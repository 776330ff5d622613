// Many small objects with stable addresses and no header each. Their memory is reused, and never
// returned. Not thread-safe.
#pragma once

#include <deque>
#include <vector>

namespace gantry {

template <class T>
class ObjectPool {
 public:
  T* create(const T& value) {
    if (free_.empty()) {
      return &objects_.emplace_back(value);
    }
    T* object = free_.back();
    free_.pop_back();
    *object = value;
    return object;
  }

  void destroy(T* object) { free_.push_back(object); }

 private:
  std::deque<T> objects_;
  std::vector<T*> free_;
};

}  // namespace gantry
