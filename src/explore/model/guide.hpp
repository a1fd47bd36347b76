#pragma once

#include <optional>

#include "cat/model.hpp"

namespace fenceline::explore {

/// The model that a search of C code runs under. That is the one that is asked for, but for the built-in
/// model of a CPU. For that it is a model of C that allows all that the mapping does, and whose `hb` and
/// `ordered` the CPU keeps. This is not derived from the axioms, but held by the tests.
class Guide {
 public:
  /// The model must outlive it.
  explicit Guide(const cat::Model& asked);

  /// Whether a model of C stands in for this one.
  static bool stands_in_for(const cat::Model& asked);

  [[nodiscard]] const cat::Model& model() const { return stand_in_ ? *stand_in_ : asked_; }
  /// The model that is asked for, if another stands in for it. Otherwise null.
  [[nodiscard]] const cat::Model* cpu_model() const { return stand_in_ ? &asked_ : nullptr; }

 private:
  const cat::Model& asked_;
  std::optional<cat::Model> stand_in_;
};

}  // namespace fenceline::explore
