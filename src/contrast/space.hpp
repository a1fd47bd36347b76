#pragma once

#include "contrast/candidate.hpp"
#include "contrast/logic.hpp"

namespace fenceline::contrasting {

/// All candidates of one size, as variables of a solver.
class Space {
 public:
  /// Which dependencies the models can see.
  struct Dependencies {
    bool data = false;
    bool control = false;
  };
  Space(z3::solver& solver, const Dialect& its_dialect, std::size_t its_size, Dependencies dependencies);

  z3::context& context;
  const Dialect& dialect;
  const std::size_t size;
  /// By step, and then by kind or by location. A fence has no location.
  std::vector<Bits> kinds;
  std::vector<Bits> locations;
  Bits reads;
  Bits writes;
  Bits reads_initial;
  Bits guards;
  /// Between steps. The last two are strict total orders, and `ordered` is a part of `coherence`.
  Matrix sources;
  Matrix data;
  Matrix ordered;
  Matrix coherence;
  Matrix fence_order;

  /// Whether a step has some kind for which the test is true.
  template <typename Test>
  [[nodiscard]] Bit has(std::size_t step, const Test& test) const {
    Bits some;
    for (std::size_t kind = 0; kind < dialect.kinds.size(); ++kind) {
      if (test(dialect.kinds[kind])) some.push_back(kinds[step][kind]);
    }
    return some.size() == dialect.kinds.size() ? context.bool_val(true) : any_of(context, some);
  }
  /// At a level, as in `Dialect::level_of`.
  [[nodiscard]] Bit together(std::size_t first, std::size_t second, int level) const;
  [[nodiscard]] Bit same_location(std::size_t first, std::size_t second) const;

  /// How easy a candidate is to read. Each takes in those before it.
  enum class Style : std::uint8_t {
    /// Each location is written once.
    Classic,
    /// It has only loads and stores, and no dependency.
    Simple,
    /// It has only atomics of the widest scope, in threads that are as far apart as that allows.
    Rich,
    Any,
  };
  [[nodiscard]] Bit has_style(Style style) const;
  /// That `ordered` has all writes to one location.
  [[nodiscard]] Bit orders_all_writes() const;
  [[nodiscard]] Candidate candidate(const z3::model& model) const;
  /// Rules out a test and its outcome, in any order of its threads.
  void exclude(const Candidate& candidate);
  /// Rules out each candidate that has this one in it, or a stronger form of it.
  void exclude_all_with(const Candidate& candidate);

 private:
  Bit fresh() { return context.constant(context.int_symbol(variables_++), context.bool_sort()); }
  void add_one_of(const Bits& bits, const Bit& condition);
  void add_step(std::size_t step, Dependencies dependencies);
  void add_order(Matrix& order);
  void exclude_from(const Candidate& candidate, std::vector<std::size_t>& images, bool is_exact);
  [[nodiscard]] Bit matches(const Candidate& candidate, const std::vector<std::size_t>& images,
                            bool is_exact) const;

  z3::solver& solver_;
  int variables_ = 0;
  /// By step: whether its `distance` is more than each number.
  std::vector<Bits> apart_;
};

}  // namespace fenceline::contrasting
