#include "forces.h"

double stiffness = 1;

double force(double stretch) {
  return -stiffness * stretch;
}
