// SARIF 2.1.0, which code hosts and editors read. A finding is a result, and what is unknown or refused is a
// notification of the run.

#include <fenceline/report.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <filesystem>

#include "report/answers.hpp"
#include "report/figure.hpp"
#include "report/json.hpp"

namespace fenceline {
namespace report::sarif {
namespace {

/// Viewers take `[a](b)` for a link and `{0}` for a placeholder, and code is full of both.
Json message(std::string_view text) {
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == ']' && text.substr(at + 1).starts_with('(')) escaped += '\\';
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return {{"text", escaped}};
}

/// Relative to the current folder if the file is in it, which is how a code host finds it in a repository.
std::string uri_of(const std::string& file) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path whole = fs::absolute(file, error).lexically_normal();
  const fs::path inside = whole.lexically_relative(fs::current_path(error));
  const bool is_inside = !inside.empty() && *inside.begin() != "..";
  std::string uri = is_inside ? "" : "file://";
  for (const char c : (is_inside ? inside : whole).generic_string()) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain =
        std::isalnum(byte) != 0 || std::string_view("/-._~").find(c) != std::string_view::npos;
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

Json location(const Position& position, std::string_view what = {}, const std::string& function = {}) {
  Json json = Json::object();
  if (!position.file.empty()) {
    Json& physical = json["physicalLocation"];
    physical["artifactLocation"]["uri"] = uri_of(position.file);
    if (position.line > 0) physical["region"]["startLine"] = position.line;
    if (position.line > 0 && position.column > 0) physical["region"]["startColumn"] = position.column;
  }
  if (!function.empty())
    json["logicalLocations"].push_back({{"fullyQualifiedName", function}, {"kind", "function"}});
  if (!what.empty()) json["message"] = message(what);
  return json;
}

Json frame_location(const Frame& frame, std::string_view what = {}) {
  return location({frame.file, frame.line, frame.column}, what, frame.function);
}

Json thread_flows(const Witness& witness, const std::string& test_file) {
  Json flows = Json::array();
  for (std::size_t thread = 0; thread < witness.threads.size(); ++thread) {
    const std::string& name = witness.threads[thread].name;
    Json steps = Json::array();
    for (std::size_t i = 0; i < witness.events.size(); ++i) {
      const Witness::Event& event = witness.events[i];
      if (event.thread != thread) continue;
      const bool is_timed = !event.action.empty();
      const std::string what = fmt::format("{}: {}{}", name, event_action(event),
                                           event.mode.empty() ? "" : " (" + event.mode + ')');
      Json step = {
          {"location", location({is_timed ? event.file : test_file, event.line, event.column}, what)},
          {"importance", event.culprit ? "essential" : "important"}};
      if (is_timed) step["executionOrder"] = i;
      steps.push_back(std::move(step));
    }
    if (!steps.empty()) flows.push_back({{"id", name}, {"locations", std::move(steps)}});
  }
  return flows;
}

std::string heading_of(const std::string& question) {
  const QuestionKind kind = kind_of(question);
  if (kind == QuestionKind::Holds) return "The claim is violated";
  if (kind == QuestionKind::Queries) return "A query differs from its expectation";
  return about(info_of(kind).words.heading, question);
}

Json finding_result(const Result& result, const Finding& finding) {
  const bool is_caution = info_of(kind_of(finding.question)).yes == QuestionInfo::Yes::IsACaution;
  const bool is_harmless = finding.is_handshake || finding.is_in_library;
  Json json = {
      {"ruleId", finding.question},
      {"level", is_harmless  ? "note"
                : is_caution ? "warning"
                             : "error"},
      {"message", message(fmt::format("{} ({}): {}.", heading_of(finding.question), result.model,
                                      fmt::join(finding.lines, "; ")))},
      {"locations",
       Json::array({location(finding.position.file.empty() ? Position{result.file} : finding.position)})}};
  for (const Finding::Place& place : finding.places) {
    Json related = frame_location(place.stack.front(), place.what);
    related["id"] = json["relatedLocations"].size();
    json["relatedLocations"].push_back(std::move(related));
    Json stack = {{"message", message(place.what)}};
    for (const Frame& frame : place.stack) stack["frames"].push_back({{"location", frame_location(frame)}});
    json["stacks"].push_back(std::move(stack));
  }
  if (Json flows = thread_flows(finding.witness, result.file); !flows.empty())
    json["codeFlows"].push_back({{"threadFlows", std::move(flows)}});
  return json;
}

Json notification(std::string_view level, const std::string& text, const Position& position) {
  return {{"level", level}, {"message", message(text)}, {"locations", Json::array({location(position)})}};
}

Json parse_all(const std::vector<std::string>& texts) {
  Json all = Json::array();
  for (const std::string& text : texts) all.push_back(Json::parse(text));
  return all;
}

}  // namespace
}  // namespace report::sarif

void SarifLog::add(const Result& result) {
  using namespace report::sarif;
  for (const Finding& finding : result.findings) {
    const bool is_mere_outcome =
        kind_of(finding.question) == QuestionKind::Holds && result.quantifier == Quantifier::Exists;
    if (result.is_khronos || is_mere_outcome) continue;
    questions_.insert(finding.question);
    results_.push_back(dump(finding_result(result, finding)));
  }
  for (const Query& query : result.queries) {
    if (query.satisfiable != (query.expected ? Verdict::No : Verdict::Yes)) continue;
    const std::string& rule = *questions_.insert(name_of(QuestionKind::Queries)).first;
    results_.push_back(
        dump({{"ruleId", rule},
              {"level", "error"},
              {"message", message(fmt::format("{} ({}): {}", heading_of(rule), result.model, query.text))},
              {"locations", Json::array({location({result.file, query.line})})}}));
  }
  std::vector<std::string> unknown;
  for (const report::Answer& answer : report::answers(result)) {
    if (answer.verdict == Verdict::Unknown) unknown.push_back(answer.question);
  }
  if (!unknown.empty())
    notifications_.push_back(
        dump(notification("warning", fmt::format("unknown: {}", fmt::join(unknown, ", ")), {result.file})));
  for (const std::string& note : result.notes)
    notifications_.push_back(dump(notification("note", note, {result.file})));
}

void SarifLog::add(const Error& error, const std::string& file) {
  using namespace report::sarif;
  has_error_ = true;
  notifications_.push_back(dump(notification(
      "error", error.message(), error.position().file.empty() ? Position{file} : error.position())));
}

std::string SarifLog::text() const {
  using namespace report::sarif;
  Json rules = Json::array();
  for (const std::string& question : questions_)
    rules.push_back({{"id", question}, {"shortDescription", message(heading_of(question))}});
  const Json invocation = {{"executionSuccessful", !has_error_},
                           {"toolExecutionNotifications", parse_all(notifications_)}};
  const Json run = {
      {"tool", {{"driver", {{"name", "fenceline"}, {"version", FENCELINE_VERSION}, {"rules", rules}}}}},
      {"invocations", Json::array({invocation})},
      {"columnKind", "unicodeCodePoints"},
      {"results", parse_all(results_)}};
  const Json log = {
      {"$schema",
       "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
      {"version", "2.1.0"},
      {"runs", Json::array({run})}};
  return dump(log, 2) + '\n';
}

}  // namespace fenceline
