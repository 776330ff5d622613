#pragma once

// exports.map must list the function too.
#define GANTRY_EXPORT extern "C" [[gnu::visibility("default")]]
