// The problem that stencil.cpp and stencil.cu solve: heat in a periodic cube, held with one layer
// of ghost cells. The cube is its own neighbour, so a halo goes to the host and comes straight
// back.
#pragma once

#include <cmath>

#include "bench/measure.h"

#ifdef __CUDACC__
#define ON_BOTH_SIDES __host__ __device__
#else
#define ON_BOTH_SIDES
#endif

constexpr double kRate = 0.125;
constexpr int kFaces = 6;
constexpr int kTimedSteps = 10;  // even, so that the result ends in the first of the two grids

// Coordinates run from 1 to `side`; 0 and `side` + 1 are ghosts.
ON_BOTH_SIDES inline int cell(int side, int x, int y, int z) {
  return (z * (side + 2) + y) * (side + 2) + x;
}

// Where an item of the halo lies, given the layers that its low and high faces stand for.
ON_BOTH_SIDES inline int halo_cell(int side, int item, int low_layer, int high_layer) {
  const int a = item % side + 1;
  const int b = item / side % side + 1;
  const int face = item / side / side;
  const int layer = face % 2 == 0 ? low_layer : high_layer;
  if (face < 2) {
    return cell(side, layer, a, b);
  }
  return face < 4 ? cell(side, a, layer, b) : cell(side, a, b, layer);
}

ON_BOTH_SIDES inline int sent_cell(int side, int item) {
  return halo_cell(side, item, 1, side);
}

ON_BOTH_SIDES inline int received_cell(int side, int item) {
  return halo_cell(side, item, side + 1, 0);
}

ON_BOTH_SIDES inline double diffused(const double* u, int side, int at) {
  const int row = side + 2;
  const int plane = row * row;
  const double around =
      u[at - 1] + u[at + 1] + u[at - row] + u[at + row] + u[at - plane] + u[at + plane];
  return u[at] + kRate * (around - 6 * u[at]);
}

// It starts as a product of sines, which every step shrinks by a factor that is known exactly.
struct Heat {
  explicit Heat(bool small)
      : side(small ? 24 : 256), halo_items(kFaces * side * side), grid(cell(side, 0, 0, side + 2)) {
    for (int axis = 0; axis < 3; ++axis) {
      const double frequency = 2 * M_PI * (axis + 1) / side;
      decay += kRate * (2 * std::cos(frequency) - 2);
      for (int i = 0; i <= side; ++i) {
        waves[axis].push_back(std::sin(frequency * i + 1));
      }
    }
    for_each_cell([](double& value, double initial) { value = initial; });
  }

  template <class Visit>
  void for_each_cell(Visit visit) {
    for (int z = 1; z <= side; ++z) {
      for (int y = 1; y <= side; ++y) {
        for (int x = 1; x <= side; ++x) {
          visit(grid[cell(side, x, y, z)], waves[0][x] * waves[1][y] * waves[2][z]);
        }
      }
    }
  }

  void check(int steps) {
    const double scale = std::pow(decay, steps);
    for_each_cell([=](double value, double initial) {
      require(std::abs(value - scale * initial) < 1e-12, "app_stencil");
    });
  }

  int side;
  int halo_items;
  std::vector<double> grid;
  std::vector<double> waves[3];
  double decay = 1;
};
