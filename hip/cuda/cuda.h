// Programs include this by habit. CUDA's driver API is not provided.
#pragma once

#define CUDA_VERSION 12000
