#pragma once

#include "arguments.hpp"

/// Each command throws `Error` if the run cannot start. Those that check tests end the process
/// themselves, since a test that is past its timeout may still have a thread.
namespace fenceline::command {

[[noreturn]] void run_check(const Arguments& arguments);
[[noreturn]] void run_compare(const Arguments& arguments);
[[noreturn]] void run_contrast(const Arguments& arguments);
[[noreturn]] void run_refines(const Arguments& arguments);
void run_translate(const Arguments& arguments);
[[noreturn]] void run_explain(const Arguments& arguments);
[[noreturn]] void run_fix(const Arguments& arguments);
void run_models(const Arguments& arguments);

}  // namespace fenceline::command
