#include "report/json.hpp"

#include <fenceline/portability.hpp>
#include <fenceline/report.hpp>

#include <array>

#include "report/answers.hpp"
#include "report/hardware.hpp"

namespace fenceline {
namespace {

using report::dump;
using report::Json;

/// An object with room for its members: growing one copies every member that it already has.
Json object(std::size_t members) {
  Json json(Json::value_t::object);
  json.get_ref<Json::object_t&>().reserve(members);
  return json;
}

/// Appends a member that the object does not have yet. `json[key]` would first compare it with all the
/// others.
template <class Value>
void append(Json& json, std::string_view key, Value&& value) {
  json.get_ref<Json::object_t&>().emplace_back(key, std::forward<Value>(value));
}

template <class Item, class Convert>
Json array(const std::vector<Item>& items, Convert convert) {
  Json json(Json::value_t::array);
  json.get_ref<Json::array_t&>().reserve(items.size());
  for (const Item& item : items) json.push_back(convert(item));
  return json;
}

Json frame_json(const Frame& frame) {
  Json json = {
      {"file", frame.file}, {"line", frame.line}, {"column", frame.column}, {"function", frame.function}};
  if (frame.owner != Frame::Owner::User) json["in_system_header"] = true;
  return json;
}

Json place_json(const Finding::Place& place) {
  return {{"what", place.what}, {"text", place.text}, {"stack", array(place.stack, frame_json)}};
}

Json thread_json(const Witness::Thread& thread) {
  Json json = object(3);
  append(json, "name", thread.name);
  if (!thread.group.empty()) append(json, "group", thread.group);
  if (!thread.fate.empty()) append(json, "fate", thread.fate);
  if (!thread.function.empty()) append(json, "function", thread.function);
  return json;
}

Json event_json(const Witness::Event& event) {
  constexpr std::array<std::string_view, 6> kinds = {"read", "write", "fence", "barrier", "update", "step"};
  Json json = object(11);
  append(json, "kind", kinds[static_cast<std::size_t>(event.kind)]);
  append(json, "thread", event.thread ? Json(*event.thread) : Json());
  if (!event.location.empty()) {
    append(json, "location", event.location);
    append(json, "value", event.value);
  }
  if (!event.mode.empty()) append(json, "mode", event.mode);
  if (!event.action.empty()) append(json, "action", event.action);
  if (!event.file.empty()) append(json, "file", event.file);
  if (event.line > 0) {
    append(json, "line", event.line);
    append(json, "column", event.column);
    append(json, "text", event.text);
  }
  if (!event.called_from.empty()) append(json, "called_from", event.called_from);
  if (!event.stack.empty()) append(json, "stack", array(event.stack, frame_json));
  if (event.culprit) append(json, "culprit", true);
  if (event.repeats) append(json, "repeats", true);
  return json;
}

Json edge_json(const Witness::Edge& edge) {
  Json json = object(4);
  append(json, "relation", edge.relation);
  append(json, "from", edge.from);
  append(json, "to", edge.to);
  if (edge.culprit) append(json, "culprit", true);
  return json;
}

Json witness_json(const Witness& witness) {
  Json json = object(5);
  if (witness.subgroup_size) append(json, "subgroup_size", *witness.subgroup_size);
  append(json, "threads", array(witness.threads, thread_json));
  append(json, "events", array(witness.events, event_json));
  append(json, "edges", array(witness.edges, edge_json));
  if (witness.events_left_out > 0) append(json, "events_left_out", witness.events_left_out);
  for (const auto& [variable, value] : witness.state) json["state"][variable] = value;
  return json;
}

Json finding_json(const Finding& finding) {
  Json json = object(6);
  json["question"] = finding.question;
  if (finding.is_handshake) json["is_handshake"] = true;
  if (finding.is_in_library) json["is_in_library"] = true;
  if (finding.needs_lockstep) json["needs_lockstep"] = true;
  if (!finding.subgroup_sizes.empty()) json["subgroup_sizes"] = finding.subgroup_sizes;
  json["lines"] = finding.lines;
  if (!finding.places.empty()) json["places"] = array(finding.places, place_json);
  json["witness"] = witness_json(finding.witness);
  return json;
}

Json query_json(const Query& query) {
  if (!query.satisfiable) return nullptr;
  return query.satisfiable == Verdict::Unknown ? Json("unknown") : Json(query.satisfiable == Verdict::Yes);
}

Json needs_json(const ProgressNeeds& needs) {
  Json json;
  for (const auto& [scheduler, hang] : needs.schedulers) {
    json["schedulers"][std::string(report::name(scheduler))] = report::name(hang);
  }
  if (needs.lockstep) json["lockstep"] = report::name(*needs.lockstep);
  if (needs.unfair_subgroups) json["unfair_subgroups"] = report::name(*needs.unfair_subgroups);
  return json;
}

const char* lockstep_name(bool lockstep, bool independent_lanes) {
  return !lockstep ? "no" : independent_lanes ? "either" : "yes";
}

void add_hardware(Json& json, const Result& result) {
  if (!report::depends_on_hardware(result)) return;
  Json& assumed = json["hardware"];
  assumed["scheduler"] = report::name(result.scheduler);
  assumed["subgroup_scheduler"] = report::name(result.subgroup_scheduler);
  assumed["lockstep"] = lockstep_name(result.lockstep, result.independent_lanes);
  if (!result.subgroup_sizes.empty()) assumed["subgroup_sizes"] = result.subgroup_sizes;
  if (Json needs = needs_json(result.needs); !needs.is_null()) json["hang_under"] = std::move(needs);
}

/// As text, since a tree of 100,000 states would be ten times its size.
std::string dump_states(const Result& result) {
  std::vector<std::string> keys;
  keys.reserve(result.variables.size());
  for (const Variable& variable : result.variables)
    keys.push_back((keys.empty() ? "" : ",") + dump(variable.name) + ':');
  std::string text = "[";
  for (const State& state : result.states) {
    text += text.size() > 1 ? ",{" : "{";
    for (std::size_t i = 0; i < state.size(); ++i) {
      const std::string value = result.value_text(state, i);
      text += keys[i];
      text += result.variables[i].is_pointer && result.addresses.contains(state[i]) ? dump(value) : value;
    }
    text += '}';
  }
  text += ']';
  return text;
}

/// Everything but the states.
Json result_json(const Result& result) {
  Json json = object(12);
  json["file"] = result.file;
  json["test"] = result.test;
  json["model"] = result.model;
  if (!result.condition.empty()) json["condition"] = result.condition;
  Json& verdicts = json["verdicts"] = object(result.flags.size() + 4);
  for (const report::Answer& answer : report::answers(result)) {
    verdicts[answer.question] = report::name(answer.verdict);
  }
  if (result.executions_asked)
    json["executions"] = result.executions ? Json(*result.executions) : Json("unknown");
  if (!result.queries.empty()) json["queries"] = array(result.queries, query_json);
  add_hardware(json, result);
  json["notes"] = result.notes;
  json["findings"] = array(result.findings, finding_json);
  if (result.states_asked) json["states_complete"] = result.states_complete;
  return json;
}

std::string line_with_states(const Json& json, const Result& result) {
  std::string text = dump(json);
  if (result.states_asked) text.insert(text.size() - 1, ",\"states\":" + dump_states(result));
  text += '\n';
  return text;
}

Json agreement_json(Agreement agreement) {
  constexpr std::array names = {"same", "undecided", "differs"};
  return names[static_cast<std::size_t>(agreement)];
}

Json promise_json(const Promise& promise) {
  return {{"scheduler", report::name(promise.scheduler)},
          {"subgroup_scheduler", report::name(promise.subgroup_scheduler)},
          {"lockstep", lockstep_name(promise.lockstep, promise.independent_lanes)},
          {"subgroup_sizes", promise.subgroup_sizes}};
}

Json hang_row_json(const Portability::HangRow& row) {
  return {{"scheduler", report::name(row.scheduler)},
          {"subgroup_scheduler", report::name(row.subgroup_scheduler)},
          {"lockstep", lockstep_name(row.lockstep, !row.lockstep)},
          {"hang", array(row.hang, [](Verdict hang) { return report::name(hang); })}};
}

Json step_json(const Step& step) {
  Json json = object(5);
  json["relation"] = step.relation;
  json["from"] = step.from;
  json["to"] = step.to;
  json["text"] = step.text;
  json["because"] = array(step.because, step_json);
  return json;
}

Json reason_json(const Reason& reason) {
  Json json = object(6);
  json["axiom"] = reason.axiom;
  json["file"] = reason.file;
  json["line"] = reason.line;
  json["text"] = reason.text;
  json["cycle"] = array(reason.cycle, step_json);
  json["candidate"] = witness_json(reason.candidate);
  return json;
}

std::string fix_json(const Fix& fix, const std::string& file, const std::string& test,
                     const std::string& model) {
  constexpr std::array statuses = {"changed", "unchanged", "impossible", "unknown", "partial"};
  const auto change_json = [](const Change& change) {
    Json json = {{"line", change.line}, {"column", change.column}, {"description", change.description}};
    if (!change.file.empty()) json["file"] = change.file;
    return json;
  };
  Json json = {{"file", file},
               {"test", test},
               {"model", model},
               {"status", statuses[static_cast<std::size_t>(fix.status)]},
               {"changes", array(fix.changes, change_json)},
               {"left", fix.left},
               {"reasons", fix.reasons}};
  add_hardware(json, fix.result);
  json["diff"] = fix.diff;
  return dump(json) + '\n';
}

}  // namespace

std::string to_json(const Explanation& explanation) {
  Json json = result_json(explanation.result);
  json.erase("states_complete");
  for (const std::string& note : explanation.notes) json["notes"].push_back(note);
  if (!explanation.outcome.empty()) {
    json["outcome"] = explanation.outcome;
    json["allowed"] = report::name(explanation.allowed);
  }
  json["witnesses"] = array(explanation.executions, witness_json);
  json["reasons"] = array(explanation.reasons, reason_json);
  return dump(json) + '\n';
}

std::string to_json(const Result& result) { return line_with_states(result_json(result), result); }

std::string to_json(const Comparison& comparison, std::size_t column) {
  const Comparison::Column& own = comparison.columns.at(column);
  if (!own.result) return to_json(own.error.value(), comparison.file, own.model);
  Json json = result_json(*own.result);
  json["agreement"] = agreement_json(comparison.agreement());
  Json& changed = json["changed_states"] = Json::array();
  for (const Comparison::StateRow& state : comparison.states) {
    if (state.differs())
      changed.push_back({{"state", state.text}, {"allowed", report::name(state.allowed[column])}});
  }
  return line_with_states(json, *own.result);
}

std::string to_json(const Portability& portability) {
  Json json = object(12);
  json["file"] = portability.file;
  json["test"] = portability.test;
  json["model"] = portability.model;
  json["subgroup_sizes"] = portability.subgroup_sizes;
  Json& verdicts = json["verdicts"] = Json::object();
  for (const Result& result : portability.results) {
    for (const report::Answer& answer : report::answers(result))
      verdicts[answer.question].push_back(report::name(answer.verdict));
  }
  json["hangs"] = array(portability.hangs, hang_row_json);
  json["weakest"] = array(portability.weakest, promise_json);
  json["weakest_is_proved"] = portability.weakest_is_proved;
  json["assumed"] = portability.subgroup_sizes.empty() ? Json() : promise_json(portability.assumed);
  json["fails_as_assumed"] = report::name(portability.fails_as_assumed);
  json["agreement"] = agreement_json(portability.agreement());
  json["notes"] = portability.notes;
  return dump(json) + '\n';
}

std::string to_json(const Fix& fix) {
  return fix_json(fix, fix.result.file, fix.result.test, fix.result.model);
}

std::string to_json(const Fix& fix, const Test& test, const Model& model) {
  return fix_json(fix, test.file(), test.name(), model.name());
}

std::string to_json(const Error& error, const std::string& file, const std::string& model) {
  const Position& position = error.position();
  Json details = object(5);
  if (!position.file.empty() && position.file != file) details["file"] = position.file;
  details["line"] = position.line;
  details["column"] = position.column;
  details["message"] = error.message();
  Json json = object(3);
  json["file"] = file;
  json["model"] = model.empty() ? Json() : Json(model);
  json["error"] = std::move(details);
  return dump(json) + '\n';
}

}  // namespace fenceline
