// The main header of the cooperative groups has the algorithms too.
#pragma once

#include "../cooperative_groups.h"
