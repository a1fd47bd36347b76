#pragma once

#include <array>

#include "refine/pair.hpp"

namespace fenceline::refine {

/// A cell that both tests have, and what a context may do with it.
struct SharedVariable {
  std::string name;
  IntType type = int_type;
  /// A context accesses it in the ways in which the tests do.
  bool is_atomic = false;
  bool is_plain = false;
  bool is_mutex = false;
  /// Its value decides what some thread does next, so it matters which value a context writes.
  bool is_tested = false;
  /// The values that it can have, and those that it is compared with. Rising.
  std::vector<Value> values;
  /// The first of the values that no test knows. Unset if its type has too few.
  std::optional<Value> fresh;
  /// Vulkan's, in BEFORE and in AFTER.
  std::array<std::uint8_t, 2> storage_class{};
};

/// A thread of a context shares the groups of this level and wider ones with a thread of the test.
struct Place {
  std::size_t anchor = 0;
  Scope level = Scope::QueueFamily;
};

/// What the contexts of a pair are made of.
struct Alphabet {
  std::vector<SharedVariable> variables;
  /// Cells that a context cannot use.
  std::vector<std::string> left_out;
  /// Those that the tests use and a model sees, narrowest first, and then the widest.
  std::vector<Scope> scopes;
  /// The first is apart from the test's threads.
  std::vector<Place> places;
  /// A model tells these from acquire and release. PTX's seq_cst access is a fence and a weaker access.
  bool has_seq_cst_accesses = false;
  bool has_seq_cst_fences = false;
  /// A new thread would have to take part in the test's barriers if it joined their groups.
  bool has_barriers = false;
};

inline constexpr int most_accesses = 4;

/// With the values that can be seen in the code.
Alphabet alphabet_of(const Pair& pair);
/// Adds to the values of a variable, up to a limit, and keeps `fresh` apart from all of them.
void add_value(SharedVariable& variable, Value value);

/// What a search of these contexts covers, a sentence each.
std::vector<std::string> describe(const Pair& pair, const Alphabet& alphabet);

}  // namespace fenceline::refine
