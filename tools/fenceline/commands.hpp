#pragma once

#include "arguments.hpp"

/// Each returns the exit code, and throws `Error` for what stops the whole run.
namespace fenceline::command {

int run_check(const Arguments& arguments);
int run_compare(const Arguments& arguments);
int run_explain(const Arguments& arguments);
int run_fix(const Arguments& arguments);
int run_models(const Arguments& arguments);

}  // namespace fenceline::command
