// The problem that cg.cpp and cg.cu solve: Poisson's equation on a cube, as a sparse matrix.
#pragma once

#include "bench/measure.h"

// Of the squared norms of the residual and of the right-hand side.
constexpr double kTolerance = 1e-16;
constexpr int kMostIterations = 1000;

struct Poisson {
  explicit Poisson(bool small) : side(small ? 10 : 64), rows(side * side * side) {
    for (int row = 0; row < rows; ++row) {
      add_entry(row, 6);
      for (int stride : {1, side, side * side}) {
        const int position = row / stride % side;
        if (position > 0) {
          add_entry(row - stride, -1);
        }
        if (position < side - 1) {
          add_entry(row + stride, -1);
        }
      }
      starts.push_back(static_cast<int>(columns.size()));
      right_side.push_back(1 + row % 17);
    }
  }

  void add_entry(int column, double value) {
    columns.push_back(column);
    values.push_back(value);
  }

  // By the true residual, which the solver never computes.
  void check(const std::vector<double>& solution) const {
    double residual = 0;
    double norm = 0;
    for (int row = 0; row < rows; ++row) {
      double difference = right_side[row];
      for (int k = starts[row]; k < starts[row + 1]; ++k) {
        difference -= values[k] * solution[columns[k]];
      }
      residual += difference * difference;
      norm += right_side[row] * right_side[row];
    }
    require(residual <= 2 * kTolerance * norm, "app_cg");
  }

  int side;
  int rows;
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<double> values;
  std::vector<double> right_side;
};
