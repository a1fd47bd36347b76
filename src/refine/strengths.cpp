// Searches the orders and scopes of one shape of context, without trying each.
//
// Under the built-in models, a stronger order or a wider scope only takes behaviours away. So in a box of
// strengths, AFTER does most at the weakest corner, and BEFORE least at the strongest. If the former is
// within the latter, the whole box is fine. Otherwise the strongest corner is weakened for as long as BEFORE
// stays the same. One check of AFTER then settles everything above that point, and what is left splits into
// smaller boxes. Nothing is known of another model, so there every box is split down to single contexts.

#include "refine/search.hpp"

namespace fenceline::refine {
namespace {

/// One way in which an action can be made stronger.
struct Knob {
  enum class Kind : std::uint8_t { Acquire, Release, Scope };

  std::size_t thread = 0;
  std::size_t action = 0;
  Kind kind = Kind::Acquire;
  /// Its levels start at 0. Level 2 of an order is seq_cst.
  std::size_t top = 1;
  /// A higher level is known to add no behaviour.
  bool is_monotone = true;
};

/// A level for each knob.
using Point = std::vector<std::size_t>;

class Strengths {
 public:
  Strengths(const Pair& pair, const Alphabet& alphabet, const Context& shape, const Options& options,
            Engines& engines)
      : pair_(pair), alphabet_(alphabet), shape_(shape), options_(options), engines_(engines) {}

  Outcome run() {
    outcome_.contexts = 1;
    for (std::size_t t = 0; t < shape_.size(); ++t) {
      for (std::size_t i = 0; i < shape_[t].actions.size(); ++i) add_knobs(t, i);
    }
    // Fences are weakened first and scopes last, which leaves the context that a person would write.
    std::ranges::stable_sort(knobs_, {}, [&](const Knob& knob) {
      return std::pair(knob.kind == Knob::Kind::Scope,
                       shape_[knob.thread].actions[knob.action].kind != Action::Kind::Fence);
    });
    Point strongest;
    for (const Knob& knob : knobs_) strongest.push_back(knob.top);
    search(Point(knobs_.size()), strongest);
    return std::move(outcome_);
  }

 private:
  void add_knobs(std::size_t thread, std::size_t index) {
    using enum Action::Kind;
    const Action& action = shape_[thread].actions[index];
    if (action.order == Order::Plain || action.kind == Lock || action.kind == Unlock) return;
    const auto is_known = [](const Subject& subject) {
      return subject.model->origin == cat::Origin::Library;
    };
    const bool is_monotone = options_.optimise && is_known(pair_.before) && is_known(pair_.after);
    const bool has_seq_cst =
        action.kind == Fence ? alphabet_.has_seq_cst_fences : alphabet_.has_seq_cst_accesses;
    const std::size_t top = has_seq_cst ? 2 : 1;
    // In PTX, a seq_cst write is a fence and a relaxed write. That is not in every way above a release write.
    const bool is_fenced_write = has_seq_cst && action.writes() &&
                                 (pair_.before.model->vocabulary == Vocabulary::Ptx ||
                                  pair_.after.model->vocabulary == Vocabulary::Ptx);
    if (action.kind != Store)
      knobs_.push_back({thread, index, Knob::Kind::Acquire, action.kind == Load ? top : 1, is_monotone});
    if (action.kind != Load)
      knobs_.push_back({thread, index, Knob::Kind::Release, top, is_monotone && !is_fenced_write});
    const std::size_t scopes = alphabet_.scopes.size();
    if (scopes > 1) knobs_.push_back({thread, index, Knob::Kind::Scope, scopes - 1, is_monotone});
    const std::size_t orders = top + (action.kind == Load || action.kind == Store ? 1 : 3);
    outcome_.contexts *= action.kind == Fence ? 1 + (orders - 1) * scopes : orders * scopes;
  }

  [[nodiscard]] Context context_at(const Point& point) const {
    Context context = shape_;
    for (std::size_t k = 0; k < knobs_.size(); ++k) {
      Action& action = context[knobs_[k].thread].actions[knobs_[k].action];
      if (knobs_[k].kind == Knob::Kind::Scope) {
        if (!action.is_absent()) action.scope = alphabet_.scopes[point[k]];
      } else if (point[k] == 2) {
        action.order = Order::SeqCst;
      } else if (point[k] == 1) {
        // An action's knob for acquiring comes before that for releasing.
        action.order = knobs_[k].kind == Knob::Kind::Acquire ? Order::Acquire
                       : action.order == Order::Acquire      ? Order::AcqRel
                                                             : Order::Release;
      }
    }
    return context;
  }

  const Behaviours& behaviours_at(const Subject& subject, const Point& point) {
    const Context context = context_at(point);
    std::vector<std::pair<Order, Scope>> key;
    for (const OtherThread& thread : context) {
      for (const Action& action : thread.actions) key.emplace_back(action.order, action.scope);
    }
    const auto [entry, is_new] = known_.try_emplace({&subject == &pair_.before, std::move(key)});
    if (is_new) {
      entry->second =
          behaviours_of(pair_, subject, with_context(pair_, subject, alphabet_, context), options_, engines_);
    }
    return entry->second;
  }

  /// Whether AFTER is proved to add nothing at one point. If not, that ends the search.
  bool holds_at(const Point& point) {
    const Behaviours& before = behaviours_at(pair_.before, point);
    if (before.is_undefined) return true;
    const Behaviours& after = behaviours_at(pair_.after, point);
    if (is_within(after, before)) return true;
    if (Additions added = additions(after, before); !added.empty()) {
      outcome_.difference = {context_at(point), std::move(added)};
      return false;
    }
    outcome_.doubts = {"some context is undecided"};
    for (const Behaviours* const side : {&before, &after}) {
      if (!side->is_decided()) std::ranges::copy(side->notes, std::back_inserter(outcome_.doubts));
    }
    return false;
  }

  /// Whether it is proved for the whole box.
  bool search(Point weakest, Point strongest) {
    for (std::size_t k = 0; k < knobs_.size(); ++k) {
      if (knobs_[k].is_monotone || weakest[k] == strongest[k]) continue;
      for (const std::size_t top = strongest[k]; weakest[k] <= top; ++weakest[k]) {
        strongest[k] = weakest[k];
        if (!search(weakest, strongest)) return false;
      }
      return true;
    }
    const Behaviours& least = behaviours_at(pair_.before, strongest);
    if (least.is_undefined || is_within(behaviours_at(pair_.after, weakest), least)) return true;
    const Point corner = weaken(weakest, strongest, least);
    if (!holds_at(corner)) return false;
    for (std::size_t k = 0; k < knobs_.size(); ++k) {
      if (corner[k] == weakest[k]) continue;
      Point below = strongest;
      below[k] = corner[k] - 1;
      if (!search(weakest, below)) return false;
      weakest[k] = corner[k];
    }
    return true;
  }

  /// A low point of the box at which BEFORE is as it is at the strongest.
  Point weaken(const Point& weakest, Point point, const Behaviours& least) {
    if (!least.is_decided()) return point;
    if (are_same(behaviours_at(pair_.before, weakest), least)) return weakest;
    for (std::size_t k = 0; k < knobs_.size(); ++k) {
      const std::size_t top = std::exchange(point[k], weakest[k]);
      while (point[k] < top && !are_same(behaviours_at(pair_.before, point), least)) ++point[k];
    }
    return point;
  }

  const Pair& pair_;
  const Alphabet& alphabet_;
  const Context& shape_;
  const Options& options_;
  Engines& engines_;
  std::vector<Knob> knobs_;
  std::map<std::pair<bool, std::vector<std::pair<Order, Scope>>>, Behaviours> known_;
  Outcome outcome_;
};

}  // namespace

Outcome search_strengths(const Pair& pair, const Alphabet& alphabet, const Context& shape,
                         const Options& options, Engines& engines) {
  return Strengths(pair, alphabet, shape, options, engines).run();
}

}  // namespace fenceline::refine
