#pragma once

#include <memory>

#include "machine/code.hpp"
#include "questions/engine.hpp"

/// The stateless engine. It runs a program's threads on a machine, once for each execution that the model
/// allows, and keeps only the execution at hand.
namespace fenceline::explore {

/// Estimates the work that is left of the present search, from so many more random paths.
using Forecast = std::function<double(std::size_t paths)>;
/// Another engine that works on the same inquiry. It is called between the rounds of a search, with the work that
/// the last one took, and may answer any question. What the explorer cannot prove is left to it.
using Partner = std::function<void(Work, const Forecast&)>;

/// Why the search cannot be shown to find every execution of a model, or nothing.
std::optional<std::string> why_not_searchable(const cat::Model& model);

/// The model must be searchable. The engine has no `each_candidate`.
std::unique_ptr<questions::Engine> make_explorer(const questions::Task& task, machine::Code code, Partner partner = {});

}  // namespace fenceline::explore
