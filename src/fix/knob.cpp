#include "fix/knob.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "fix/menu.hpp"
#include "fix/writer.hpp"
#include "support/lexer.hpp"

namespace fenceline::repair {
namespace {

bool leaves_block(std::string_view statement) {
  const std::string_view word = statement.substr(0, statement.find_first_of(" \t\r\n;(!-"));
  return word == "return" || word == "break" || word == "continue" || word == "goto";
}

/// After each statement, and before each that does not directly follow another.
std::vector<Gap> gaps_between_statements(const Program& program) {
  const Source& source = *program.source;
  std::set<std::uint32_t> after_another;
  for (const StatementSite& statement : program.sites.statements) {
    if (statement.in_block) after_another.insert(skip_blanks(source, statement.span.end, Syntax::CLike));
  }
  std::vector<Gap> gaps;
  for (const StatementSite& statement : program.sites.statements) {
    const std::string_view text = source.text(statement.span);
    if (text.starts_with('{')) continue;
    if (!after_another.contains(statement.span.begin)) gaps.push_back({&statement, false});
    if (!leaves_block(text)) gaps.push_back({&statement, true});
  }
  return gaps;
}

std::vector<Gap> gaps_between_cells(const Program& program) {
  std::map<Span, const StatementSite*> sites;
  for (const StatementSite& statement : program.sites.statements) sites.emplace(statement.span, &statement);
  std::vector<Gap> gaps;
  for (std::size_t column = 0; column < program.bodies.size(); ++column) {
    const StatementSite* previous = nullptr;
    for (const Instruction& instruction : program.bodies[column].code) {
      const auto found = sites.find(instruction.origin.span);
      const StatementSite* const site = found == sites.end() ? nullptr : found->second;
      if (site != nullptr && previous == nullptr) gaps.push_back({site, false, column});
      if (site != nullptr && site != previous) gaps.push_back({site, true, column});
      previous = site;
    }
  }
  return gaps;
}

/// Whether the gap is next to an atomic operation, where a reader looks for a fence.
bool touches_operation(const Program& program, const Gap& gap) {
  const Span span = gap.statement->span;
  const std::uint32_t next = gap.after ? skip_blanks(*program.source, span.end, Syntax::CLike) : span.begin;
  return std::ranges::any_of(program.sites.operations, [&](const OperationSite& site) {
    return site.whole.begin == next || (span.begin <= site.whole.begin && site.whole.end <= span.end);
  });
}

class Collector {
 public:
  explicit Collector(Direction direction) : direction_(direction) {}

  /// Keeps the settings that lie in the wanted direction from `typed`. `bias` decides between equals.
  void add(decltype(Knob::place) place, const Setting& typed, const std::vector<Setting>& settings,
           int bias = 0) {
    const Features base = features_of(typed);
    Knob knob{place, {{typed, base, 0}}};
    std::set<Features> seen = {base};
    for (const Setting& setting : settings) {
      const Features features = features_of(setting);
      const bool wanted =
          direction_ == Direction::Stronger ? includes(features, base) : includes(base, features);
      if (wanted && seen.insert(features).second)
        knob.positions.push_back({setting, features, change_cost + 2 * weight_of(features ^ base) + bias});
    }
    std::ranges::stable_sort(knob.positions, {}, &Knob::Position::cost);
    if (knob.positions.size() > 1) knobs_.push_back(std::move(knob));
  }

  std::vector<Knob> finish() {
    std::ranges::stable_sort(knobs_, {}, &Knob::span);
    return std::move(knobs_);
  }

 private:
  Direction direction_;
  std::vector<Knob> knobs_;
};

}  // namespace

Span Knob::span() const {
  return std::visit(Overloaded{[](const OperationSite* site) { return site->whole; },
                               [](const DeclarationSite* site) { return site->type; },
                               [](const Gap& gap) { return gap.statement->span; }},
                    place);
}

std::vector<std::size_t> Knob::steps_from(std::size_t from) const {
  std::vector<std::size_t> steps;
  for (std::size_t next = from + 1; next < positions.size(); ++next) {
    const auto before = [&](std::size_t other) { return includes(change(next), change(other)); };
    if (before(from) && std::ranges::none_of(steps, before)) steps.push_back(next);
  }
  return steps;
}

std::vector<Knob> find_knobs(const Program& program, Vocabulary vocabulary, Direction direction,
                             bool offers_subgroup) {
  const Menu menu(program, vocabulary, offers_subgroup);
  Collector collector(direction);
  for (const OperationSite& site : program.sites.operations) {
    if (can_rewrite(program, site)) collector.add(&site, {site.mode, site.failure}, menu.of_operation(site));
  }
  // Variables that are declared together share their type and qualifier.
  std::set<Span> declared;
  for (const DeclarationSite& site : program.sites.declarations) {
    if (declared.insert(site.qualifier.value_or(site.type)).second)
      collector.add(&site, {site.mode}, menu.of_declaration(site));
  }
  if (direction == Direction::Weaker) return collector.finish();

  const std::vector<std::vector<Setting>> fences = menu.of_new_fences();
  for (const Gap& gap :
       has_columns(program) ? gaps_between_cells(program) : gaps_between_statements(program)) {
    const int bias = touches_operation(program, gap) ? 0 : 1;
    for (const std::vector<Setting>& settings : fences)
      collector.add(gap, {.present = false}, settings, bias);
  }
  return collector.finish();
}

}  // namespace fenceline::repair
