#include "fix/edit_point.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "fix/writer.hpp"
#include "support/lexer.hpp"

namespace fenceline::fixes {
namespace {

/// The places for a fence that the front end has found.
std::set<std::pair<Span, Side>> placeholders_of(const Program& program) {
  std::set<std::pair<Span, Side>> found;
  for (const Body& body : program.bodies) {
    for (const Instruction& instruction : body.code) {
      if (instruction.placeholder) found.emplace(instruction.origin.span, *instruction.placeholder);
    }
  }
  return found;
}

/// After each statement, and before each that does not directly follow another.
std::vector<FenceSlot> slots_between_statements(const Program& program) {
  const Source& source = *program.source;
  std::set<std::uint32_t> after_another;
  for (const StatementSite& statement : program.sites.statements) {
    if (statement.in_block) after_another.insert(skip_blanks(source, statement.span.end, Syntax::CLike));
  }
  std::vector<FenceSlot> slots;
  for (const StatementSite& statement : program.sites.statements) {
    if (source.text(statement.span).starts_with('{')) continue;
    if (!after_another.contains(statement.span.begin)) slots.push_back({&statement, Side::Before});
    slots.push_back({&statement, Side::After});
  }
  return slots;
}

/// After each cell that may touch shared memory, and before each that does not directly follow another.
std::vector<FenceSlot> slots_between_cells(const Program& program) {
  std::map<Span, const StatementSite*> sites;
  for (const StatementSite& statement : program.sites.statements) sites.emplace(statement.span, &statement);
  std::vector<FenceSlot> slots;
  for (std::size_t column = 0; column < program.bodies.size(); ++column) {
    const StatementSite* previous = nullptr;
    for (const Instruction& instruction : program.bodies[column].code) {
      if (instruction.placeholder) continue;
      const auto found = sites.find(instruction.origin.span);
      const StatementSite* const site = found == sites.end() ? nullptr : found->second;
      if (site != nullptr && previous == nullptr) slots.push_back({site, Side::Before, column});
      if (site != nullptr && site != previous) slots.push_back({site, Side::After, column});
      previous = site;
    }
  }
  return slots;
}

/// Whether the slot is next to an atomic operation, where a reader looks for a fence.
bool touches_operation(const Program& program, const FenceSlot& slot) {
  const Span span = slot.statement->span;
  const std::uint32_t next =
      slot.side == Side::After ? skip_blanks(*program.source, span.end, Syntax::CLike) : span.begin;
  return std::ranges::any_of(program.sites.operations, [&](const OperationSite& site) {
    return site.whole.begin == next || (span.begin <= site.whole.begin && site.whole.end <= span.end);
  });
}

/// Whether the slot is between an exclusive load and its store, where a fence can make the store fail for
/// ever.
bool splits_exclusive_pair(const Program& program, const FenceSlot& slot) {
  if (!program.traits.notation.is_cpu_assembly()) return false;
  const Span span = slot.statement->span;
  bool is_reserved = false;
  for (const Instruction& instruction : program.bodies[slot.column].code) {
    const Access* const access = access_of(instruction.operation);
    if (access == nullptr || access->mode.mark != Tag::Exclusive) continue;
    const bool is_load = std::holds_alternative<Load>(instruction.operation);
    if (instruction.origin.span.begin >= (slot.side == Side::After ? span.end : span.begin))
      return is_reserved && !is_load;
    is_reserved = is_load;
  }
  return false;
}

class PointCollector {
 public:
  explicit PointCollector(Direction direction) : direction_(direction) {}

  void add(const EditPoint::Place& place, const Strength& typed, const std::vector<Strength>& strengths,
           int bias = 0) {
    EditPoint point = edit_point(place, typed, strengths, direction_, bias);
    if (point.alternatives.size() > 1) points_.push_back(std::move(point));
  }

  std::vector<EditPoint> finish() {
    std::ranges::stable_sort(points_, {}, &EditPoint::span);
    return std::move(points_);
  }

 private:
  Direction direction_;
  std::vector<EditPoint> points_;
};

}  // namespace

EditPoint edit_point(const EditPoint::Place& place, const Strength& typed,
                     const std::vector<Strength>& strengths, Direction direction, int bias) {
  const Features base = features_of(typed);
  EditPoint point{place, {{typed, base, 0}}};
  std::set<Features> seen = {base};
  for (const Strength& strength : strengths) {
    const Features features = features_of(strength);
    const bool wanted =
        direction == Direction::Stronger ? includes(features, base) : includes(base, features);
    if (wanted && seen.insert(features).second)
      point.alternatives.push_back({strength, features, cost_of(weight_of(features ^ base), bias)});
  }
  std::ranges::stable_sort(point.alternatives, {}, &EditPoint::Alternative::cost);
  return point;
}

Span EditPoint::span() const {
  return std::visit(Overloaded{[](const OperationSite* site) { return site->whole; },
                               [](const DeclarationSite* site) { return site->type; },
                               [](const FenceSlot& slot) { return slot.statement->span; }},
                    place);
}

std::vector<std::size_t> EditPoint::steps_from(std::size_t from) const {
  std::vector<std::size_t> steps;
  for (std::size_t next = from + 1; next < alternatives.size(); ++next) {
    const auto before = [&](std::size_t other) { return includes(change(next), change(other)); };
    if (before(from) && std::ranges::none_of(steps, before)) steps.push_back(next);
  }
  return steps;
}

std::vector<EditPoint> find_edit_points(const Program& program, const AllowedStrengths& allowed,
                                        Direction direction) {
  const std::set<std::pair<Span, Side>> placeholders = placeholders_of(program);
  const bool has_columns = program.traits.notation.layout == Notation::Layout::Columns;
  std::vector<FenceSlot> slots =
      has_columns ? slots_between_cells(program) : slots_between_statements(program);
  std::erase_if(slots, [&](const FenceSlot& slot) {
    return !placeholders.contains({slot.statement->span, slot.side});
  });
  return find_edit_points(program, slots, allowed, direction);
}

std::vector<EditPoint> find_edit_points(const Program& program, const std::vector<FenceSlot>& slots,
                                        const AllowedStrengths& allowed, Direction direction) {
  PointCollector collector(direction);
  for (const OperationSite& site : program.sites.operations) {
    if (can_rewrite(program, site))
      collector.add(&site, {site.mode, site.failure}, allowed.of_operation(site));
  }
  // A word that several declarations share is one point, and one that other text repeats is none.
  std::set<Span> taken(program.sites.repeated_scopes.begin(), program.sites.repeated_scopes.end());
  for (const DeclarationSite& site : program.sites.declarations) {
    if (taken.insert(site.word()).second) collector.add(&site, {site.mode}, allowed.of_declaration(site));
  }
  if (direction == Direction::Weaker) return collector.finish();

  const std::vector<std::vector<Strength>> fences = allowed.of_new_fences();
  for (const FenceSlot& slot : slots) {
    const int bias = splits_exclusive_pair(program, slot) ? 2 : touches_operation(program, slot) ? 0 : 1;
    for (const std::vector<Strength>& strengths : fences)
      collector.add(slot, {.present = false}, strengths, bias);
  }
  return collector.finish();
}

}  // namespace fenceline::fixes
