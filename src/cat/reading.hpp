#pragma once

#include "cat/model.hpp"

namespace fenceline::cat {

/// What decides how a model reads for a test.
struct Audience {
  enum class Kind : std::uint8_t { TestWithoutUpdates, Test, Program };

  Vocabulary vocabulary = Vocabulary::C;
  Kind kind = Kind::Test;

  friend auto operator<=>(const Audience&, const Audience&) = default;
};

/// `compile` reads a model for C tests. This gives it as it reads for `audience`, which lives as long as
/// `model` does. Threads may share the model. Throws `NotExpressible`.
const Model& reading_for(const Model& model, Audience audience);

}  // namespace fenceline::cat
