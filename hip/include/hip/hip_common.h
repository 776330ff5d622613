// Programs include this by habit.
#pragma once

#include "hip_version.h"
