// Evaluates a model on formulas. Each step has room for a leading fence, a read or a fence, a write and a
// trailing fence; and each location for its initial write.

#include "contrast/judgement.hpp"

#include "vocabulary/questions.hpp"

namespace fenceline::contrasting {
namespace {

using cat::Node;

class Formulas {
 public:
  Formulas(const cat::Model& model, const Space& space, FenceOrder fences, z3::solver& solver,
           const Deadline& deadline)
      : model_(model),
        space_(space),
        context_(space.context),
        fences_(fences),
        solver_(solver),
        deadline_(deadline) {
    for (const Kind& kind : space.dialect.kinds) labels_.push_back(events_in(model.vocabulary, kind));
    for (std::size_t step = 0; step < space.size; ++step) {
      for (const Part part : {&InstructionLabels::leading_fence, &InstructionLabels::first,
                              &InstructionLabels::write, &InstructionLabels::trailing_fence}) {
        if (std::ranges::any_of(labels_,
                                [&](const InstructionLabels& one) { return (one.*part).has_value(); }))
          events_.push_back({step, part});
      }
    }
    for (std::size_t location = 0; location < space.size; ++location) events_.push_back({location, nullptr});
    values_.assign(model.nodes.size(), Matrix(context_, events_.size()));
  }

  Judgement judgement() {
    std::vector<cat::Check> races;
    std::ranges::copy_if(model_.flags, std::back_inserter(races),
                         [](const cat::Check& flag) { return kind_of(flag.name) == QuestionKind::Race; });
    std::vector<cat::NodeId> roots = nodes_of(model_.axioms);
    std::ranges::copy(nodes_of(races), std::back_inserter(roots));
    const std::vector<bool> is_needed = model_.reachable(roots);
    for (std::size_t id = 0; id < values_.size(); ++id) {
      const Node& node = model_.nodes[id];
      if (node.in_group() && id == node.group_begin &&
          std::find(is_needed.begin() + node.group_begin, is_needed.begin() + node.group_end, true) !=
              is_needed.begin() + node.group_end)
        solve_group(node.group_begin, node.group_end);
      if (!node.in_group() && is_needed[id]) values_[id] = evaluate(node);
    }
    const auto holds = [&](const cat::Check& check) {
      const Bit has_pair = any_of(context_, values_[check.node].bits());
      return check.when_empty ? negation(has_pair) : has_pair;
    };
    Judgement result{context_.bool_val(true), context_.bool_val(false)};
    for (const cat::Check& axiom : model_.axioms)
      result.is_consistent = both(result.is_consistent, holds(axiom));
    for (const cat::Check& flag : races) result.races = either(result.races, holds(flag));
    return result;
  }

 private:
  using Part = std::optional<EventLabel> InstructionLabels::*;
  /// An initial write has no part, and its location for a step.
  struct Event {
    std::size_t step = 0;
    Part part = nullptr;
  };

  template <typename Test>
  [[nodiscard]] Bit has_label(const Event& event, const Test& test) const {
    if (event.part != nullptr) {
      return space_.has(event.step, [&](const Kind& kind) {
        const std::optional<EventLabel>& label = labels_[&kind - space_.dialect.kinds.data()].*event.part;
        return label && test(*label);
      });
    }
    Bits uses;
    for (const Bits& locations : space_.locations) uses.push_back(locations[event.step]);
    return test(EventLabel{{Tag::Write, Tag::Initial}}) ? any_of(context_, uses) : context_.bool_val(false);
  }
  /// Whether the code for a CPU has a branch that depends on the event.
  [[nodiscard]] Bit is_branched_on(const Event& event) const {
    return space_.has(event.step, [&](const Kind& kind) {
      const InstructionLabels& labels = labels_[&kind - space_.dialect.kinds.data()];
      return event.part == &InstructionLabels::write
                 ? labels.branches_on_write
                 : event.part == &InstructionLabels::first && labels.branches_on_read;
    });
  }

  [[nodiscard]] Bit exists(const Event& event) const { return has_tag(event, Tag::Any); }

  [[nodiscard]] Bit has_tag(const Event& event, Tag tag) const {
    if (tag == Tag::Global)
      return event.part != nullptr ? reaches(event, 0, space_.size - 1) : context_.bool_val(false);
    return has_label(event, [&](const EventLabel& label) { return tag == Tag::Any || label.tags.has(tag); });
  }

  /// Whether the scope of an event has all the steps from one to another.
  [[nodiscard]] Bit reaches(const Event& event, std::size_t first, std::size_t last) const {
    Bits ways;
    for (const Scope scope : {Scope::Subgroup, Scope::Workgroup, Scope::Cluster, Scope::QueueFamily,
                              Scope::Device, Scope::System})
      ways.push_back(both(has_label(event, [&](const EventLabel& label) { return label.scope == scope; }),
                          space_.together(first, last, space_.dialect.level_of(scope))));
    return any_of(context_, ways);
  }

  [[nodiscard]] Bit same_location(const Event& a, const Event& b) const {
    if (a.part == nullptr && b.part == nullptr) return both(exists(a), context_.bool_val(a.step == b.step));
    if (b.part == nullptr) return same_location(b, a);
    const auto accesses = [&](const Event& event) {
      return either(has_tag(event, Tag::Read), has_tag(event, Tag::Write));
    };
    return a.part == nullptr ? both(accesses(b), space_.locations[b.step][a.step])
                             : both(both(accesses(a), accesses(b)), space_.same_location(a.step, b.step));
  }

  [[nodiscard]] Bit from_initial_write(Base base, const Event& initial, const Event& event) const {
    if (base == Base::ReadsFrom)
      return both(both(has_tag(event, Tag::Read), same_location(initial, event)),
                  space_.reads_initial[event.step]);
    return base == Base::Coherence ? both(has_tag(event, Tag::Write), same_location(initial, event))
                                   : context_.bool_val(false);
  }

  [[nodiscard]] Bit fence_order(std::size_t from, std::size_t to) const {
    const Event& a = events_[from];
    const Event& b = events_[to];
    const auto is_ordered = [](const EventLabel& label) {
      return label.tags.has(Tag::Fence) && label.tags.has(Tag::SeqCst);
    };
    const Bit in_one_thread = space_.together(a.step, b.step, -1);
    const Bit is_first = fences_ == FenceOrder::Chosen     ? space_.fence_order(a.step, b.step)
                         : fences_ == FenceOrder::Forwards ? context_.bool_val(a.step < b.step)
                         : a.step < b.step                 ? in_one_thread
                                                           : negation(in_one_thread);
    return both(both(both(has_label(a, is_ordered), has_label(b, is_ordered)), is_first),
                related(Base::InScope, from, to));
  }

  [[nodiscard]] Bit related(Base base, std::size_t from, std::size_t to) const {
    const Event& a = events_[from];
    const Event& b = events_[to];
    Bit never = context_.bool_val(false);
    if (base == Base::SameLocation || base == Base::SameReference) return same_location(a, b);
    if (base == Base::SameThread && from == to) return exists(a);
    if (base == Base::Observed) return from == to && a.part == nullptr ? exists(a) : never;
    if (b.part == nullptr) return never;
    if (a.part == nullptr) return from_initial_write(base, a, b);
    const auto together = [&](int level) {
      return both(both(exists(a), exists(b)), space_.together(a.step, b.step, level));
    };
    const auto are = [&](Tag first, Tag second) { return both(has_tag(a, first), has_tag(b, second)); };
    const auto is_guarded = [&] {
      return a.step < b.step ? both(both(has_tag(a, Tag::Read), space_.guards[a.step]), together(-1)) : never;
    };
    const bool has_scopes = is_of_gpu(model_.vocabulary);
    switch (base) {
      case Base::ReadsFrom:
        return both(are(Tag::Write, Tag::Read), space_.sources(a.step, b.step));
      case Base::Coherence:
        return both(both(are(Tag::Write, Tag::Write), same_location(a, b)),
                    (model_.properties.total_coherence ? space_.coherence : space_.ordered)(a.step, b.step));
      case Base::FenceOrder:
        return has_scopes && a.step != b.step ? fence_order(from, to) : never;
      case Base::ProgramOrder:
        return from < to ? together(-1) : never;
      case Base::Numbering:
        return from < to ? both(exists(a), exists(b)) : never;
      case Base::SameThread:
        return together(-1);
      case Base::Rmw:
      case Base::ExclusivePair: {
        const auto fits = [&](const EventLabel& label) {
          return label.is_exclusive() == (base != Base::Rmw);
        };
        return a.step == b.step ? both(are(Tag::Read, Tag::Write), has_label(b, fits)) : never;
      }
      case Base::Data:
        return both(are(Tag::Read, Tag::Write), space_.data(a.step, b.step));
      case Base::Control:
        return either(is_guarded(), from < to ? both(is_branched_on(a), together(-1)) : never);
      case Base::RealDependency:
        return either(related(Base::Data, from, to), both(is_guarded(), has_tag(b, Tag::Write)));
      case Base::InScope:
        return has_scopes ? both(reaches(a, a.step, b.step), reaches(b, a.step, b.step)) : never;
      case Base::SameSubgroup:
      case Base::SameWorkgroup:
      case Base::SameQueueFamily:
        return has_scopes
                   ? together(space_.dialect.level_of(base == Base::SameSubgroup    ? Scope::Subgroup
                                                      : base == Base::SameWorkgroup ? Scope::Workgroup
                                                                                    : Scope::QueueFamily))
                   : never;
      default:
        return never;
    }
  }

  [[nodiscard]] Bit pair_of(const Node& node, std::size_t from, std::size_t to) const {
    using enum Node::Kind;
    Bit never = context_.bool_val(false);
    if (node.kind == Tag) return from == to ? has_tag(events_[from], node.tag) : never;
    if (node.kind == Base) return related(node.base, from, to);
    if (node.kind == Empty) return never;
    const Matrix& left = values_[node.left];
    if (node.kind == Inverse) return left(to, from);
    if (node.kind == Closure || node.kind == Recursive) return left(from, to);
    Bits some;
    if (node.kind == Domain || node.kind == Range) {
      for (std::size_t other = 0; other < events_.size() && from == to; ++other)
        some.push_back(node.kind == Domain ? left(from, other) : left(other, from));
      return any_of(context_, some);
    }
    const Matrix& right = values_[node.right];
    if (node.kind == Union) return either(left(from, to), right(from, to));
    if (node.kind == Intersection) return both(left(from, to), right(from, to));
    if (node.kind == Difference)
      return z3::eq(left(from, to), right(from, to)) ? never
                                                     : both(left(from, to), negation(right(from, to)));
    if (node.kind == Product) return both(left(from, from), right(to, to));
    for (std::size_t middle = 0; middle < events_.size(); ++middle) {
      if (!left(from, middle).is_false()) some.push_back(both(left(from, middle), right(middle, to)));
    }
    return any_of(context_, some);
  }

  [[nodiscard]] Matrix evaluate(const Node& node) const {
    deadline_.poll();
    const std::size_t count = events_.size();
    Matrix value(context_, count);
    for (std::size_t from = 0; from < count; ++from) {
      for (std::size_t to = 0; to < count; ++to) value(from, to) = pair_of(node, from, to);
    }
    for (std::size_t middle = 0; middle < count && node.kind == Node::Kind::Closure; ++middle) {
      for (std::size_t from = 0; from < count; ++from) {
        for (std::size_t to = 0; to < count && from != middle && !value(from, middle).is_false(); ++to) {
          if (to != middle)
            value(from, to) = either(value(from, to), both(value(from, middle), value(middle, to)));
        }
      }
    }
    return value;
  }

  /// Goes round until the solver shows that one more round adds nothing.
  void solve_group(std::size_t begin, std::size_t end) {
    for (bool may_grow = true; may_grow;) {
      Bits changes;
      for (std::size_t id = begin; id < end; ++id) {
        const Matrix next = evaluate(model_.nodes[id]);
        for (std::size_t pair = 0; pair < next.bits().size(); ++pair)
          changes.push_back(both(next.bits()[pair], negation(values_[id].bits()[pair])));
        values_[id] = next;
      }
      solver_.push();
      solver_.add(any_of(context_, changes));
      may_grow = solver_.check() != z3::unsat;
      solver_.pop();
    }
  }

  const cat::Model& model_;
  const Space& space_;
  z3::context& context_;
  FenceOrder fences_;
  z3::solver& solver_;
  const Deadline& deadline_;
  /// By kind.
  std::vector<InstructionLabels> labels_;
  std::vector<Event> events_;
  /// By node.
  std::vector<Matrix> values_;
};

}  // namespace

Judgement judge(const cat::Model& model, const Space& space, FenceOrder fences, z3::solver& solver,
                const Deadline& deadline) {
  return Formulas(model, space, fences, solver, deadline).judgement();
}

}  // namespace fenceline::contrasting
