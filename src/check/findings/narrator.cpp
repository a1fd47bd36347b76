#include "check/findings/narrator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace fenceline::checks {
namespace {

/// By `Stop::Kind`.
constexpr auto fates = std::to_array<std::string_view>(
    {"", "waits", "livelocks", "goes on", "blocked", "asleep", "not scheduled", "parked", "not started"});

BitMatrix reduced(const BitMatrix& order) { return order - order.then(order); }

}  // namespace

std::string value_text(const Program& program, Value value, IntType type) {
  if (const Cell* const target = value > 0 ? program.cell_at(value) : nullptr) {
    // The first member of a struct has the struct's address.
    const std::size_t member = target->name.find('.');
    const std::string whole = target->name.substr(0, member);
    const Cell* const first = program.objects[object_of(value)].cells.data();
    const bool is_first = target == first || !(target - 1)->name.starts_with(whole + ".");
    return "&" + (is_first ? whole : target->name);
  }
  return type.is_signed ? std::to_string(value) : std::to_string(static_cast<std::uint64_t>(value));
}

Narrator::Narrator(Solver& solver, const Execution& its_execution)
    : graph(solver.graph()),
      execution(its_execution),
      solver_(solver),
      indices_(graph.events.size(), SIZE_MAX) {
  std::set<Value> accessed;
  for (std::size_t id = 0; id < graph.events.size(); ++id) {
    if (graph.events[id].thread && graph.events[id].is_access() && execution.runs(id))
      accessed.insert(execution.values[graph.events[id].address]);
  }
  for (const bool initial : {true, false}) {
    for (std::size_t id = 0; id < graph.events.size(); ++id) {
      const Event& one = graph.events[id];
      if (!execution.runs(id) || one.thread.has_value() == initial ||
          (initial && !accessed.contains(one.cells[0])))
        continue;
      indices_[id] = shown_.size();
      shown_.push_back(id);
    }
  }
}

const Origin& Narrator::origin(std::size_t event) const {
  return graph.lowered->instruction(graph.events[event].thread.value(), graph.events[event].instruction)
      .origin;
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
  return fmt::format("{}, line {}", graph.program().source->flat_text(outermost), line(outermost));
}

const Cell& Narrator::cell(std::size_t event) const {
  return *graph.program().cell_at(execution.values[graph.events[event].address]);
}

const std::string& Narrator::object(std::size_t event) const {
  const Object& whole = graph.program().objects[object_of(execution.values[graph.events[event].address])];
  return whole.cells.size() == 1 ? whole.name : cell(event).name;
}

std::string Narrator::value(std::size_t event) const {
  return value_text(graph.program(), execution.values[graph.events[event].value], cell(event).type);
}

Witness::Kind Narrator::kind(std::size_t id) const {
  const Event& one = graph.events[id];
  if (one.is_access()) return one.is_read() ? Witness::Kind::Read : Witness::Kind::Write;
  const bool is_barrier = std::holds_alternative<Barrier>(
      graph.lowered->instruction(one.thread.value(), one.instruction).operation);
  return is_barrier ? Witness::Kind::Barrier : Witness::Kind::Fence;
}

std::string Narrator::event(std::size_t id) const {
  constexpr auto nouns = std::to_array<std::string_view>({"read", "write", "fence", "barrier"});
  const Event& one = graph.events[id];
  if (!one.thread) return fmt::format("the initial value of {}", cell(id).name);
  const std::string mode =
      kind(id) == Witness::Kind::Barrier ? "" : mode_text(one.label, solver_.model().vocabulary);
  const std::string what = one.is_access() ? fmt::format(" of {} = {}", cell(id).name, value(id)) : "";
  return fmt::format("the {}{}{}{} ({}, line {})", mode, mode.empty() ? "" : " ",
                     nouns[static_cast<std::size_t>(kind(id))], what, thread_of(id), line(origin(id).span));
}

Witness::Event Narrator::witness_event(std::size_t id) const {
  const Event& one = graph.events[id];
  Witness::Event result{.kind = kind(id)};
  if (one.is_access()) {
    result.location = cell(id).name;
    result.value = value(id);
  }
  if (!one.thread) return result;
  const Source& source = *graph.program().source;
  result.thread = *one.thread;
  result.mode = mode_text(one.label, solver_.model().vocabulary);
  result.line = source.line(origin(id).span);
  result.column = source.column(origin(id).span);
  result.text = source.flat_text(origin(id).span);
  for (const Span call : origin(id).calls) result.called_from.push_back(source.line(call));
  result.repeats = execution.stop_of(graph, *one.thread).covers(EventId(id));
  return result;
}

std::vector<Witness::Thread> Narrator::witness_threads() const {
  const Program& program = graph.program();
  const bool launched = program.language == Language::Cuda || program.language == Language::Glsl;
  std::set<int> workgroups;
  for (const Thread& one : program.threads) workgroups.insert(one.placement.workgroup);
  const std::string_view noun = program.language == Language::Cuda  ? "block"
                                : program.language == Language::Ptx ? "CTA"
                                                                    : "workgroup";
  std::vector<Witness::Thread> threads;
  for (const Thread& one : program.threads) {
    const bool grouped = launched || workgroups.size() < program.threads.size();
    const Stop& stop = execution.stop_of(graph, ThreadId(threads.size()));
    threads.push_back({one.name, grouped ? fmt::format("{} {}", noun, one.placement.workgroup) : "",
                       std::string(fates[static_cast<std::size_t>(stop.kind)])});
  }
  return threads;
}

std::vector<Witness::Edge> Narrator::witness_edges() const {
  const cat::Model& model = solver_.model();
  cat::Evaluator& evaluator = solver_.evaluate(execution);
  const auto base = [&](Base which) -> const BitMatrix& { return evaluator.value(model.node_of(which)); };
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
  add("barrier", reduced(forward) | (base(Base::Barrier) - mutual -
                                     base(Base::Barrier).then(graph::members_of(graph, Tag::Read))));
  if (const auto sw = model.names.find("sw"); sw != model.names.end()) {
    const BitMatrix between = evaluator.value(sw->second) - base(Base::SameThread) - base(Base::Barrier);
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

  if (std::ranges::any_of(result.threads, [](const Witness::Thread& one) { return !one.fate.empty(); }))
    return result;
  const std::vector<Observable>& observed = graph.program().condition.observed;
  for (std::size_t i = 0; i < observed.size(); ++i) {
    if (observed[i].listed)
      result.state.emplace_back(
          observed[i].name,
          value_text(graph.program(), execution.values[graph.observed[i]], observed[i].type));
  }
  return result;
}

}  // namespace fenceline::checks
