#include "expressions.h"

void evaluate_on_host(const uint64_t* inputs, uint64_t* results) {
  evaluate_expressions(inputs, results);
}
