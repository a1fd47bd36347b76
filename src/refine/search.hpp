#pragma once

#include "refine/behaviours.hpp"
#include "refine/context.hpp"

namespace fenceline::refine {

/// A context in which AFTER adds behaviours.
struct Difference {
  Context context;
  Additions added;
};

/// What a search of contexts has come to.
struct Outcome {
  std::optional<Difference> difference;
  /// If some context is undecided, why.
  std::vector<std::string> doubts;
  /// How many it was about.
  std::uint64_t contexts = 0;
};

/// Searches every way to give orders and scopes to the actions of `shape`.
Outcome search_strengths(const Pair& pair, const Alphabet& alphabet, const Context& shape,
                         const Options& options, Engines& engines);

/// Searches every context of exactly so many accesses, on `options.threads` threads, up to the first
/// difference in the order of `for_each_shape`.
Outcome search_contexts(const Pair& pair, const Alphabet& alphabet, int accesses, const Options& options);

}  // namespace fenceline::refine
