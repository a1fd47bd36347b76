#pragma once

#include <memory>

#include "machine/code.hpp"
#include "questions/engine.hpp"

/// The stateless engine. It runs a program's threads on a machine, once for each execution that the model
/// allows, and keeps only the execution at hand.
namespace fenceline::explore {

/// An execution does what the machine does not support, or is too large.
class Refusal : public Error {
 public:
  explicit Refusal(const Error& error) : Error(error) {}
};

/// Spends about so much work on random paths, and estimates from them the work that is left of the present
/// search.
using Forecast = std::function<double(Work)>;

/// Another engine, which may answer any question of the same inquiry whenever it is called.
class Partner {
 public:
  virtual ~Partner() = default;

  /// The test has load buffering of a kind that the explorer's reasons only just cover. Called before it
  /// starts.
  virtual void when_unsure() = 0;
  /// A round of a search has taken this much work, and there is more to do.
  virtual void after_round(Work work, const Forecast& forecast) = 0;
  /// The explorer can prove no more, or only at great cost. Returns whether the partner has now done all that
  /// it can, in which case the explorer stops too.
  virtual bool when_stuck() = 0;
};

/// Why the search cannot be shown to find every execution of a model, or nothing.
std::optional<std::string> why_not_searchable(const cat::Model& model);

/// The model must be searchable, and the code have the labels of C. The engine has no `each_candidate`, and
/// may throw `Refusal`.
std::unique_ptr<questions::Engine> make_explorer(const questions::Task& task, machine::Code code,
                                                 Partner* partner = nullptr);

/// For a real program. It answers the questions about faults, and nothing else. Throws `Error` for a model or
/// an option that it cannot take.
std::unique_ptr<questions::Engine> make_program_explorer(const questions::Task& task);

}  // namespace fenceline::explore
