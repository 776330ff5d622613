// What gantry-hipcc has clang read before a source, in each device's pass and in the host's.
#pragma once
#pragma clang system_header

#include "language.h"

#define __managed__ __attribute__((managed))
