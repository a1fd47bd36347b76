#include "contrast/space.hpp"

#include <algorithm>

namespace fenceline::contrasting {

Space::Space(z3::solver& solver, const Dialect& its_dialect, std::size_t its_size, Dependencies dependencies)
    : context(solver.ctx()),
      dialect(its_dialect),
      size(its_size),
      sources(context, size),
      data(context, size),
      ordered(context, size),
      coherence(context, size),
      fence_order(context, size),
      solver_(solver) {
  for (std::size_t step = 0; step < size; ++step) add_step(step, dependencies);
  add_order(coherence);
  add_order(fence_order);
  for (std::size_t step = 0; step < size; ++step) {
    Bits choices = {reads_initial.emplace_back(fresh())};
    for (std::size_t other = 0; other < size; ++other) {
      if (other == step) continue;
      const Bit is_a_write_there = writes[other] && same_location(other, step);
      solver_.add(z3::implies(choices.emplace_back(sources(other, step) = fresh()), is_a_write_there));
      solver_.add(z3::implies(ordered(other, step) = fresh(),
                              coherence(other, step) && writes[step] && is_a_write_there));
    }
    add_one_of(choices, reads[step]);
    solver_.add(z3::implies(guards[step], step + 1 < size ? reads[step] && together(step, step + 1, -1)
                                                          : context.bool_val(false)));
  }
  for (std::size_t a = 0; a < size; ++a) {
    for (std::size_t b = 0; b < size; ++b) {
      for (std::size_t c = 0; c < size; ++c)
        solver_.add(z3::implies(both(ordered(a, b), ordered(b, c)), ordered(a, c)));
    }
  }
}

/// Exactly one if the condition holds, and otherwise none.
void Space::add_one_of(const Bits& bits, const Bit& condition) {
  solver_.add(any_of(context, bits) == condition);
  for (std::size_t second = 0; second < bits.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) solver_.add(!bits[first] || !bits[second]);
  }
}

void Space::add_step(std::size_t step, Dependencies dependencies) {
  std::generate_n(std::back_inserter(kinds.emplace_back()), dialect.kinds.size(), [&] { return fresh(); });
  add_one_of(kinds.back(), context.bool_val(true));
  reads.push_back(has(step, std::mem_fn(&Kind::reads)));
  writes.push_back(has(step, std::mem_fn(&Kind::writes)));
  guards.push_back(dependencies.control ? fresh() : context.bool_val(false));

  Bits& apart = apart_.emplace_back();
  for (std::size_t level = 0; level <= dialect.levels.size(); ++level) {
    apart.push_back(step == 0 ? context.bool_val(false) : fresh());
    if (level > 0) solver_.add(z3::implies(apart[level], apart[level - 1]));
  }

  // Locations are numbered in the order of their first use.
  Bits& own = locations.emplace_back(size, context.bool_val(false));
  for (std::size_t location = 0; location <= step; ++location) {
    Bits follows = {context.bool_val(location == 0)};
    for (std::size_t earlier = 0; earlier < step && location > 0; ++earlier)
      follows.push_back(locations[earlier][location - 1]);
    solver_.add(z3::implies(own[location] = fresh(), any_of(context, follows)));
  }
  add_one_of(own, reads[step] || writes[step]);

  Bits uses;
  for (std::size_t read = 0; read < step && dependencies.data; ++read)
    solver_.add(z3::implies(uses.emplace_back(data(read, step) = fresh()),
                            reads[read] && writes[step] && !reads[step] && together(read, step, -1)));
  add_one_of(uses, any_of(context, uses));
}

void Space::add_order(Matrix& order) {
  for (std::size_t second = 0; second < size; ++second) {
    for (std::size_t first = 0; first < second; ++first)
      order(second, first) = !(order(first, second) = fresh());
  }
  for (std::size_t a = 0; a < size; ++a) {
    for (std::size_t b = a + 1; b < size; ++b) {
      for (std::size_t c = a + 1; c < size; ++c)
        solver_.add(negation(both(both(order(a, b), order(b, c)), order(c, a))));
    }
  }
}

Bit Space::together(std::size_t first, std::size_t second, int level) const {
  Bits apart;
  for (std::size_t step = std::min(first, second) + 1;
       step <= std::max(first, second) && level < std::ssize(dialect.levels); ++step)
    apart.push_back(apart_[step][level + 1]);
  return negation(any_of(context, apart));
}

Bit Space::same_location(std::size_t first, std::size_t second) const {
  Bits some;
  for (std::size_t location = 0; location < size; ++location)
    some.push_back(
        both(locations[std::min(first, second)][location], locations[std::max(first, second)][location]));
  return any_of(context, some);
}

Bit Space::has_style(Style style) const {
  const bool may_be_rich = style == Style::Rich;
  Bit simple = context.bool_val(true);
  for (std::size_t step = 0; step < size && style != Style::Any; ++step) {
    for (std::size_t other = 0; other < step && style == Style::Classic; ++other)
      simple = simple && !(writes[other] && writes[step] && same_location(other, step));
    simple = both(simple, has(step, [&](const Kind& kind) {
                    return !kind.is_plain() && kind.mode.scope == dialect.widest &&
                           (may_be_rich || kind.reads() != kind.writes());
                  }));
    // Each thread is a workgroup of its own, and nothing wider keeps them apart.
    for (std::size_t level = 0; level < dialect.levels.size(); ++level)
      simple = both(simple,
                    apart_[step][level + 1] ==
                        both(apart_[step][0], context.bool_val(dialect.levels[level] <= Scope::Workgroup)));
    if (!may_be_rich) simple = both(simple, negation(either(guards[step], any_of(context, data.bits()))));
  }
  return simple;
}

Bit Space::orders_all_writes() const {
  Bits gaps;
  for (std::size_t a = 0; a < size; ++a) {
    for (std::size_t b = 0; b < a; ++b)
      gaps.push_back(writes[a] && writes[b] && same_location(a, b) && !ordered(a, b) && !ordered(b, a));
  }
  return negation(any_of(context, gaps));
}

Candidate Space::candidate(const z3::model& model) const {
  const auto holds = [&](const Bit& bit) { return model.eval(bit, true).is_true(); };
  Candidate found;
  for (std::size_t index = 0; index < size; ++index) {
    Candidate::Step& step = found.steps.emplace_back();
    step.kind = std::ranges::find_if(kinds[index], holds) - kinds[index].begin();
    step.location = std::ranges::find_if(locations[index], holds) - locations[index].begin();
    step.distance = static_cast<int>(std::ranges::count_if(apart_[index], holds));
    step.guards = holds(guards[index]);
    for (std::size_t other = 0; other < size; ++other) {
      if (holds(sources(other, index))) step.source = other;
      if (holds(data(other, index))) step.data = other;
      step.rank += holds(coherence(other, index)) ? 1 : 0;
    }
  }
  return found;
}

void Space::exclude(const Candidate& candidate) {
  std::vector<std::size_t> images;
  exclude_from(candidate, images, true);
}

void Space::exclude_all_with(const Candidate& candidate) {
  std::vector<std::size_t> images;
  exclude_from(candidate, images, false);
}

/// `images` has the steps that the first of the candidate's are taken for.
void Space::exclude_from(const Candidate& candidate, std::vector<std::size_t>& images, bool is_exact) {
  if (images.size() == candidate.steps.size()) return solver_.add(!matches(candidate, images, is_exact));
  const bool goes_on = !images.empty() && candidate.steps[images.size()].distance == 0;
  const std::size_t end = goes_on && is_exact ? std::min(size, images.back() + 2) : size;
  for (std::size_t step = goes_on ? images.back() + 1 : 0; step < end; ++step) {
    if (std::ranges::count(images, step) > 0) continue;
    images.push_back(step);
    exclude_from(candidate, images, is_exact);
    images.pop_back();
  }
}

Bit Space::matches(const Candidate& candidate, const std::vector<std::size_t>& images, bool is_exact) const {
  z3::expr_vector all(context);
  const auto require = [&](const Bit& bit, bool is_wanted, bool must_be_absent_otherwise) {
    if (is_wanted || must_be_absent_otherwise) all.push_back(is_wanted ? bit : !bit);
  };
  for (std::size_t index = 0; index < images.size(); ++index) {
    const Candidate::Step& step = candidate.steps[index];
    const Kind& kind = dialect.kinds[step.kind];
    const std::size_t image = images[index];
    all.push_back(is_exact ? kinds[image][step.kind]
                           : has(image, [&](const Kind& other) { return other.is_at_least(kind); }));
    if (kind.reads())
      all.push_back(step.source ? sources(images[*step.source], image) : reads_initial[image]);
    require(guards[image], step.guards, is_exact);
    for (std::size_t other = 0; other < index; ++other) {
      const Candidate::Step& earlier = candidate.steps[other];
      const int distance = candidate.distance(other, index);
      for (int level = -1; level < std::ssize(dialect.levels); ++level)
        require(together(images[other], image, level), distance <= level + 1, is_exact || level < 0);
      require(data(images[other], image), step.data == other, is_exact);
      if (kind.is_fence() || dialect.kinds[earlier.kind].is_fence()) continue;
      require(same_location(images[other], image), earlier.location == step.location, true);
      if (earlier.location == step.location && kind.writes() && dialect.kinds[earlier.kind].writes())
        require(coherence(images[other], image), earlier.rank < step.rank, true);
    }
  }
  return z3::mk_and(all);
}

}  // namespace fenceline::contrasting
