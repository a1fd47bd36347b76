#include "report/figure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "report/answers.hpp"

namespace fenceline::report {
namespace {

std::string ordinal(std::string_view noun, std::size_t index, std::size_t count) {
  return fmt::format("{} {} of {}", noun, index + 1, count);
}

Figure finding_figure(const Finding& finding) {
  const std::string& question = finding.question;
  const std::string title = question == "race"             ? "A data race"
                            : question == "assert_fails"   ? "An assertion fails"
                            : question == "hang"           ? "A hang"
                            : question == "deadlock_prone" ? "A deadlock-prone reordering"
                                                           : fmt::format("The flag {} is raised", question);
  return {{title, question == "deadlock_prone" ? Tone::Caution : Tone::Bad}, finding.lines, &finding.witness};
}

std::string remarks(const Witness& witness, std::size_t index) {
  std::string text;
  if (const auto source = source_of(witness, index)) {
    const Witness::Event& write = witness.events[*source];
    text = write.thread ? fmt::format("reads from {} ({}, line {})", event_name(witness, *source),
                                      witness.threads[*write.thread].name, write.line)
                        : "reads the initial value";
  }
  if (witness.events[index].repeats) text += text.empty() ? "repeats for ever" : ", for ever";
  return text;
}

/// The edges of the relations that the list of events does not show, joined into chains: "a -> c -> d".
std::string chains(const Witness& witness, const std::string& relation) {
  std::vector<std::vector<std::size_t>> paths;
  for (const Witness::Edge& edge : witness.edges) {
    if (edge.relation == relation) paths.push_back({edge.from, edge.to});
  }
  for (auto& path : paths) {
    const auto continues = [&](const auto& next) {
      return &next != &path && !next.empty() && next.front() == path.back();
    };
    while (!path.empty()) {
      const auto next = std::ranges::find_if(paths, continues);
      if (next == paths.end()) break;
      path.insert(path.end(), next->begin() + 1, next->end());
      next->clear();
    }
  }
  std::string text;
  for (const auto& path : paths) {
    for (std::size_t i = 0; i < path.size(); ++i) {
      if (!text.empty()) text += i == 0 ? ", " : relation == "race" ? " with " : " -> ";
      text += event_name(witness, path[i]);
    }
  }
  return text;
}

void add_relations(std::vector<Row>& rows, const Witness& witness) {
  constexpr std::array<std::pair<const char*, const char*>, 5> shown = {{{"co", "coherence"},
                                                                         {"sw", "synchronises with"},
                                                                         {"fence-order", "fence order"},
                                                                         {"race", "race"},
                                                                         {"reordered", "reordered"}}};
  for (const auto& [relation, label] : shown) {
    const std::string text = chains(witness, relation);
    if (!text.empty()) rows.push_back({{fmt::format("{}: {}", label, text)}});
  }
  std::string state;
  for (const auto& [variable, value] : witness.state) state += fmt::format(" {}={}", variable, value);
  if (!state.empty()) rows.push_back({{"final state:" + state}});
}

}  // namespace

std::vector<Figure> figures(const Explanation& explanation) {
  std::vector<Figure> all;
  const std::size_t executions = explanation.executions.size();
  for (std::size_t i = 0; i < executions; ++i) {
    const std::string title = executions == 1 ? "An allowed execution" : ordinal("Execution", i, executions);
    all.push_back({{title, Tone::Strong}, {}, &explanation.executions[i]});
  }
  for (const Finding& finding : explanation.result.findings) {
    if (finding.question != "holds") all.push_back(finding_figure(finding));
  }
  const std::size_t reasons = explanation.reasons.size();
  for (std::size_t i = 0; i < reasons; ++i) {
    const Reason& reason = explanation.reasons[i];
    const std::string title = fmt::format("{} the axiom {} ({}, line {})",
                                          reasons == 1 ? "Forbidden by" : ordinal("Reason", i, reasons) + ':',
                                          reason.axiom, reason.file, reason.line);
    all.push_back({{title, Tone::Strong}, {reason.text}, &reason.candidate, &reason});
  }
  return all;
}

Cell headline(const Explanation& explanation) {
  if (!explanation.outcome.empty()) {
    constexpr std::array<std::string_view, 3> words = {"forbidden", "allowed", "undecided"};
    return {fmt::format("The outcome {} is {}.", explanation.outcome,
                        words[static_cast<std::size_t>(explanation.allowed)]),
            explanation.allowed == Verdict::Unknown ? Tone::Caution : Tone::Strong};
  }
  std::string text;
  for (const Answer& answer : answers(explanation.result)) {
    if (answer.label.empty()) continue;
    text += fmt::format("{}{}: {}", text.empty() ? "" : "; ", answer.label, answer.word.text);
  }
  return {text};
}

std::vector<std::string> notes(const Explanation& explanation) {
  std::vector<std::string> all = explanation.result.notes;
  for (const std::string& note : explanation.notes) {
    if (std::ranges::count(all, note) == 0) all.push_back(note);
  }
  return all;
}

std::string event_name(const Witness& witness, std::size_t event) {
  if (!witness.events[event].thread) return "init " + witness.events[event].location;
  const auto first = std::ranges::find_if(witness.events, [](const auto& e) { return e.thread.has_value(); });
  constexpr std::size_t letters = 26;
  std::string name;
  for (std::size_t n = event - (first - witness.events.begin()) + 1; n > 0; n = (n - 1) / letters) {
    name.insert(name.begin(), static_cast<char>('a' + (n - 1) % letters));
  }
  return name;
}

std::string event_action(const Witness::Event& event) {
  if (event.kind == Witness::Kind::Fence) return "fence";
  if (event.kind == Witness::Kind::Barrier) return "barrier";
  return fmt::format("{} {} = {}", event.kind == Witness::Kind::Read ? 'R' : 'W', event.location,
                     event.value);
}

std::string event_place(const Witness::Event& event) {
  std::string text = fmt::format("line {}", event.line);
  for (const int line : event.called_from) text += fmt::format(" via {}", line);
  return text;
}

std::optional<std::size_t> source_of(const Witness& witness, std::size_t read) {
  for (const Witness::Edge& edge : witness.edges) {
    if (edge.to == read && edge.relation == "rf") return edge.from;
  }
  return std::nullopt;
}

std::string step_arrow(const Witness& witness, const Step& step) {
  return fmt::format("{} -{}-> {}", event_name(witness, step.from), step.relation,
                     event_name(witness, step.to));
}

std::vector<Row> witness_rows(const Witness& witness) {
  std::vector<Row> rows;
  for (std::size_t t = 0; t < witness.threads.size(); ++t) {
    const Witness::Thread& thread = witness.threads[t];
    std::string name = thread.name;
    if (!name.starts_with(thread.group)) name += fmt::format(" ({})", thread.group);
    rows.push_back({{thread.fate.empty() ? name : fmt::format("{}: {}", name, thread.fate), Tone::Strong}});
    for (std::size_t i = 0; i < witness.events.size(); ++i) {
      const Witness::Event& event = witness.events[i];
      if (event.thread != t) continue;
      const Tone tone = event.culprit ? Tone::Bad : Tone::Plain;
      rows.push_back(
          {{fmt::format("{} {}: {}", event.culprit ? '*' : ' ', event_name(witness, i), event_action(event)),
            tone},
           {event.mode, tone},
           {fmt::format("{}: {}", event_place(event), event.text), Tone::Faint},
           {remarks(witness, i)}});
    }
  }
  add_relations(rows, witness);
  return rows;
}

}  // namespace fenceline::report
