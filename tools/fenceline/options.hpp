#pragma once

#include <CLI/App.hpp>

#include "arguments.hpp"

/// Each declares the operands and options of one command, which write to `arguments` as they are parsed.
namespace fenceline::command {

void declare_check(CLI::App& app, Arguments& arguments);
void declare_compare(CLI::App& app, Arguments& arguments);
void declare_explain(CLI::App& app, Arguments& arguments);
void declare_fix(CLI::App& app, Arguments& arguments);
void declare_contrast(CLI::App& app, Arguments& arguments);
void declare_refines(CLI::App& app, Arguments& arguments);
void declare_translate(CLI::App& app, Arguments& arguments);
void declare_models(CLI::App& app, Arguments& arguments);

}  // namespace fenceline::command
