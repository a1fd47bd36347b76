#include "check/findings/narrator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "execution/relations.hpp"

namespace fenceline::checks {
namespace {

using EventKind = Execution::Event::Kind;

/// By `Fate`.
constexpr auto fate_names = std::to_array<std::string_view>(
    {"", "waits", "livelocks", "goes on", "blocked", "asleep", "not scheduled", "parked", "not started", ""});

/// By `EventKind`.
constexpr auto event_nouns = std::to_array<std::string_view>({"read", "write", "fence", "barrier"});
constexpr std::array witness_kinds = {Witness::Kind::Read, Witness::Kind::Write, Witness::Kind::Fence,
                                      Witness::Kind::Barrier};

/// The pairs of an order that have nothing between them.
BitMatrix reduced(const BitMatrix& order) { return order - order.then(order); }

}  // namespace

Narrator::Narrator(cat::Evaluator& evaluator)
    : execution(evaluator.execution()),
      layout(*execution.layout),
      evaluator_(evaluator),
      indices_(execution.events.size(), SIZE_MAX) {
  const auto show = [&](std::size_t id) {
    indices_[id] = shown_.size();
    shown_.push_back(id);
  };
  shown_.reserve(execution.events.size());
  const BitMatrix& same_location = evaluator.value(Base::SameLocation);
  for (std::size_t id = 0; id < execution.events.size(); ++id) {
    if (!execution.events[id].thread && same_location.count(id) > 1) show(id);
  }
  for (std::size_t id = 0; id < execution.events.size(); ++id) {
    if (execution.events[id].thread) show(id);
  }
}

std::string Narrator::place(const Origin& where) const {
  std::string text = fmt::format("line {}", line(where.span));
  int last = line(where.span);
  for (const Span call : where.calls) {
    if (std::exchange(last, line(call)) != line(call)) text += fmt::format(", called from line {}", last);
  }
  return text;
}

std::string Narrator::statement(const Origin& where, const Origin& other) const {
  const auto own =
      std::mismatch(where.calls.rbegin(), where.calls.rend(), other.calls.rbegin(), other.calls.rend()).first;
  const Span outermost = own == where.calls.rend() ? where.span : *own;
  return fmt::format("{}, line {}", text(outermost), line(outermost));
}

const std::string& Narrator::object(std::size_t event) const {
  const Object& whole = layout.objects[object_of(execution.events[event].address)];
  return whole.cells.size() == 1 ? whole.name : cell(event).name;
}

std::string Narrator::value(std::size_t event) const {
  return layout.value_text(execution.events[event].value, cell(event).type);
}

std::string Narrator::event(std::size_t id) const {
  const Execution::Event& one = execution.events[id];
  if (!one.thread) return fmt::format("the initial value of {}", cell(id).name);
  const std::string mode = one.kind == EventKind::Barrier ? "" : mode_text(one.label, layout.vocabulary);
  const std::string what = one.is_access() ? fmt::format(" of {} = {}", cell(id).name, value(id)) : "";
  return fmt::format("the {}{}{}{} ({}, line {})", mode, mode.empty() ? "" : " ",
                     event_nouns[static_cast<std::size_t>(one.kind)], what, thread_of(id),
                     line(origin(id).span));
}

Witness::Event Narrator::witness_event(std::size_t id) const {
  const Execution::Event& one = execution.events[id];
  Witness::Event result{.kind = witness_kinds[static_cast<std::size_t>(one.kind)]};
  if (one.is_access()) {
    result.location = cell(id).name;
    result.value = value(id);
  }
  if (!one.thread) return result;
  result.thread = *one.thread;
  result.mode = mode_text(one.label, layout.vocabulary);
  result.line = line(origin(id).span);
  result.column = layout.source->column(origin(id).span);
  result.text = text(origin(id).span);
  for (const Span call : origin(id).calls) result.called_from.push_back(line(call));
  result.repeats = execution.repeats(id);
  return result;
}

std::vector<Witness::Thread> Narrator::witness_threads() const {
  std::vector<Witness::Thread> threads;
  threads.reserve(layout.threads.size());
  for (const TestLayout::Thread& one : layout.threads) {
    const std::string_view noun = layout.workgroup_noun;
    const Fate fate = execution.threads[threads.size()].fate;
    threads.push_back({std::string(one.name),
                       noun.empty() ? "" : fmt::format("{} {}", noun, one.placement.workgroup),
                       std::string(fate_names[static_cast<std::size_t>(fate)])});
  }
  return threads;
}

std::vector<Witness::Edge> Narrator::witness_edges() const {
  const cat::Model& model = evaluator_.model();
  const auto base = [&](Base which) -> const BitMatrix& { return evaluator_.value(which); };
  std::vector<Witness::Edge> edges;
  const auto add = [&](const char* name, const BitMatrix& relation) {
    relation.for_each([&](std::size_t from, std::size_t to) { edges.push_back({name, from, to}); });
  };
  const BitMatrix& order = base(Base::ProgramOrder);
  const BitMatrix next_write = reduced(base(Base::Coherence));
  add("po", reduced(order) - base(Base::Rmw));
  add("rmw", base(Base::Rmw));
  add("rf", base(Base::ReadsFrom));
  add("co", next_write);
  add("fr", base(Base::ReadsFrom).inverse().then(next_write) - order);
  add("fence-order", reduced(base(Base::FenceOrder)) - order);
  // Of the arrivals that all meet each other, only neighbours are joined.
  const BitMatrix mutual = base(Base::Barrier) & base(Base::Barrier).inverse();
  BitMatrix forward(mutual.size());
  mutual.for_each([&](std::size_t a, std::size_t b) { forward.add(std::min(a, b), std::max(a, b)); });
  // The edges that end at a read are of notifications.
  BitMatrix reads;
  assign_set(execution, Tag::Read, reads);
  add("barrier", reduced(forward) | (base(Base::Barrier) - mutual - base(Base::Barrier).then(reads)));
  if (const auto sw = model.names.find("sw"); sw != model.names.end()) {
    const BitMatrix between = evaluator_.value(sw->second) - base(Base::SameThread) - base(Base::Barrier);
    add("sw", between - order.then(between) - between.then(order));
  }
  return edges;
}

Witness Narrator::witness(const std::vector<std::size_t>& culprits,
                          const std::vector<Witness::Edge>& edges) const {
  Witness result{witness_threads(), {}, witness_edges()};
  result.events.reserve(shown_.size());
  for (const std::size_t id : shown_) result.events.push_back(witness_event(id));
  for (const std::size_t id : culprits) {
    if (shows(id)) result.events[indices_[id]].culprit = true;
  }
  for (const Witness::Edge& edge : edges) {
    std::erase_if(result.edges, [&](const Witness::Edge& known) {
      return known.relation == edge.relation && known.from == edge.from && known.to == edge.to;
    });
    result.edges.push_back(edge);
  }
  std::erase_if(result.edges,
                [&](const Witness::Edge& edge) { return !shows(edge.from) || !shows(edge.to); });
  for (Witness::Edge& edge : result.edges)
    std::tie(edge.from, edge.to) = std::pair(indices_[edge.from], indices_[edge.to]);

  for (std::size_t i = 0; i < layout.observed.size() && execution.all_end(); ++i) {
    const TestLayout::Observed& observed = layout.observed[i];
    if (observed.is_listed)
      result.state.emplace_back(observed.name, layout.value_text(execution.observed[i], observed.type));
  }
  return result;
}

}  // namespace fenceline::checks
