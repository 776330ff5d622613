// A directive inside a macro, so that one body can be run under many.
#pragma once

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define OMP(...) PRAGMA(omp __VA_ARGS__)
