#pragma once

// The programs of native/, as the C++ compiler builds them. Each has a function `run`, in which
// `SHOW(value);` stands at most once on a line.

#include <map>
#include <string>

namespace fenceline {

/// By line.
using Shown = std::map<int, long>;

/// Runs each program, which can be done only once. By the name of its file.
std::map<std::string, Shown> run_native_programs();

}  // namespace fenceline
