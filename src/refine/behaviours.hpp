#pragma once

#include <compare>
#include <map>
#include <set>

#include "engines/engines.hpp"
#include "refine/pair.hpp"

namespace fenceline::refine {

/// Something that can go wrong in a test.
struct Fault {
  std::string question;
  /// Of "assert_fails": one of `Pair::shared_assertions`, or empty for all the other assertions.
  std::string assertion;

  friend auto operator<=>(const Fault&, const Fault&) = default;
};

/// What a test can do. If it is undefined, nothing else is looked for.
struct Behaviours {
  bool is_undefined = false;
  bool may_be_undefined = false;
  /// Those that happen, and those that are undecided.
  std::set<Fault> faults;
  std::set<Fault> open;
  /// Each final state in a form that both tests share, and as the test's own result has it. The columns of
  /// the former are `Pair::observed`, and then the context's registers.
  std::map<State, State> states;
  bool has_all_states = false;
  std::vector<std::string> notes;

  [[nodiscard]] bool is_decided() const { return is_undefined || (has_all_states && open.empty()); }
};

/// What AFTER is proved to have, and BEFORE to lack.
struct Additions {
  std::vector<Fault> faults;
  /// As AFTER's own result has them.
  std::vector<State> states;

  [[nodiscard]] bool empty() const { return faults.empty() && states.empty(); }
};

/// `program` is that of `subject`, perhaps with a context.
Behaviours behaviours_of(const Pair& pair, const Subject& subject, const Program& program, Options options,
                         Engines& engines);

/// Whether it is proved that `before` allows all that `after` can do.
bool is_within(const Behaviours& after, const Behaviours& before);
/// Whether both are decided, and allow the same.
bool are_same(const Behaviours& first, const Behaviours& second);
Additions additions(const Behaviours& after, const Behaviours& before);

/// The program with only the assertions that belong to `fault`. That changes no execution, since a thread
/// goes on whether or not an assertion holds.
Program with_assertions_of(const Pair& pair, Program program, const Fault& fault);

}  // namespace fenceline::refine
