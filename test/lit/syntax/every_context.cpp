// The plugin reaches a directive wherever C++ lets it stand. Each function here fetches the odd
// elements of a line.
// RUN: %cxx %s -o %t && %run %t
// UNSUPPORTED: stock-library
// Stock multiplies a section's offset by its step.

#include "expect.h"

namespace {

constexpr int kLength = 8;
int line[kLength];

template <class T, int kStep>
void in_template(T* cells) {
#pragma omp target update from(cells[1 : kLength / kStep : kStep])
}

template <class T>
struct Holder {
  T (&cells)[kLength] = line;

  void fetch() {
#pragma omp target update from(cells[1 : 4 : 2])
  }
};

struct View {
  int* cells = line;
  int fetched = [this] {
#pragma omp target update from(cells[1 : 4 : 2])
    return 1;
  }();

  void in_class() const {
#pragma omp target update from(this->cells[1 : 4 : 2]) device(omp_get_default_device())
  }
  friend void as_friend(const View& view) {
#pragma omp target update from(view.cells[1 : 4 : 2])
  }
};

const auto global_lambda = [] {
#pragma omp target update from(line[1 : 4 : 2])
};

template <class Fetch>
void expect_odd_elements(Fetch fetch) {
  memset(line, 0, sizeof line);
  fetch();
  EXPECT_EACH(i, kLength, line[i], i % 2);
}

void templates() {
  expect_odd_elements([] { in_template<int, 2>(line); });
  expect_odd_elements([] { Holder<int>().fetch(); });
}

void members() {
  const View view;
  expect_odd_elements([] { View(); });
  expect_odd_elements([&] { view.in_class(); });
  expect_odd_elements([&] { as_friend(view); });
  struct Local {
    static void fetch() {
#pragma omp target update from(line[1 : 4 : 2])
    }
  };
  expect_odd_elements(Local::fetch);
}

void lambdas() {
  int* cells = line;
  int step = 2;
  const auto generic = [](auto lower) {
#pragma omp target update from(line[lower : 4 : 2])
  };
  expect_odd_elements(global_lambda);
  expect_odd_elements([&] { generic(short{1}); });
  expect_odd_elements([=] {
#pragma omp task
    {
#pragma omp target update from(cells[1 : 4 : step])
    }
#pragma omp taskwait
  });
}

}  // namespace

int main(int argc, char** argv) {
#pragma omp target data map(alloc : line)
  {
#pragma omp target
    for (int& cell : line) {
      cell = 1;
    }
    CASE(templates);
    CASE(members);
    CASE(lambdas);
  }
  return finish();
}
