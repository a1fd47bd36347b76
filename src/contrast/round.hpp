#pragma once

#include <fenceline/model.hpp>

#include <array>

#include "contrast/judgement.hpp"
#include "support/watcher.hpp"

namespace fenceline::contrasting {

/// What tests must show.
struct Aim {
  std::size_t weaker = 0;
  bool is_race = false;
};

/// The candidates of one size, and what the models say of them.
class Round {
 public:
  Round(const std::array<Model, 2>& models, const Dialect& dialect, int size, const Deadline& deadline);

  Space& space() { return space_; }
  /// What is excluded from now on holds for this aim only.
  void aim_at(Aim aim, bool has_total_coherence);
  /// Throws `Interrupted`.
  std::optional<Candidate> next(Space::Style style);

 private:
  z3::context context_;
  z3::solver solver_;
  Space space_;
  const Deadline& deadline_;
  /// By model, under some orders of the fences. A test that it forbids is forbidden under each.
  std::vector<std::vector<Judgement>> judgements_;
  bool has_aim_ = false;
  int assumptions_ = 0;
  Watcher watcher_{[this] { context_.interrupt(); }};
};

}  // namespace fenceline::contrasting
