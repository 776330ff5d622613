// The names of kernels and variables, as linkers and as people spell them. Any thread may call
// anything here.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace gantry {

constexpr std::string_view kRegionPrefix = "__omp_offloading_";

// A name that is not mangled comes back as it is.
std::string demangle(const std::string& name);

// "the target region in main, line 12", from the name that the compiler gives its kernel.
std::string describe_kernel(std::string_view kernel_name);

// A copy that lasts as long as the process. Equal names share one.
const char* keep_for_good(const std::string& name);

// Whether `written` is that linker's name, or its C++ spelling with any spacing.
bool is_spelling_of(std::string_view written, const std::string& linker_name);

// The end of a message about a name that was not found: "the nearest are 'a', 'b', 'c'".
std::string suggest_names(std::string_view written, std::span<const std::string> names);

}  // namespace gantry
