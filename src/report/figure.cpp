#include "report/figure.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "report/answers.hpp"
#include "report/hardware.hpp"
#include "report/program.hpp"

namespace fenceline::report {
namespace {

std::string ordinal(std::string_view noun, std::size_t index, std::size_t count) {
  return fmt::format("{} {} of {}", noun, index + 1, count);
}

/// How an explanation speaks of a finding.
struct Wording {
  Cell title;
  std::string sentence;
};

Wording wording_of(const Finding& finding) {
  if (finding.is_handshake) {
    return {{"A handshake that relies on stores becoming visible", Tone::Strong},
            "A handshake relies on stores becoming visible."};
  }
  if (finding.is_in_library) {
    return {{"A reordering that is deadlock-prone only on paper", Tone::Strong},
            "It is deadlock-prone by the letter of the standard, but safe in practice."};
  }
  const QuestionKind kind = kind_of(finding.question);
  const QuestionInfo::Words& words = info_of(kind).words;
  return {{about(words.heading, finding.question), tone_of_yes(kind)},
          about(words.sentence, finding.question)};
}

/// The findings on every question but `holds`.
std::vector<const Finding*> faults_worst_first(const Result& result) {
  std::vector<const Finding*> faults;
  for (const Finding& finding : result.findings) {
    if (kind_of(finding.question) != QuestionKind::Holds) faults.push_back(&finding);
  }
  std::ranges::stable_sort(faults, {}, [](const Finding* fault) { return kind_of(fault->question); });
  return faults;
}

/// Whether the faults come before the outcome of the test's condition.
bool leads_with_faults(const Explanation& explanation) {
  const Result& result = explanation.result;
  const std::vector<const Finding*> faults = faults_worst_first(result);
  if (faults.empty() || explanation.outcome_was_given) return false;
  const Finding& worst = *faults.front();
  if (info_of(kind_of(worst.question)).yes == QuestionInfo::Yes::IsAViolation) return true;
  // A caution matters less than a claim that is broken, and a handshake is no fault at all.
  return !result.has_violation() && !worst.is_handshake;
}

Cell outcome_sentence(const Explanation& explanation) {
  constexpr std::array<std::string_view, 3> words = {"forbidden", "allowed", "undecided"};
  return {fmt::format("The outcome {} is {}.", explanation.outcome,
                      words[static_cast<std::size_t>(explanation.allowed)]),
          explanation.allowed == Verdict::Unknown ? Tone::Caution : Tone::Strong};
}

Figure make_figure(Cell title, std::vector<std::string> lines, const Witness& witness,
                   const Reason* reason = nullptr) {
  if (witness.subgroup_size) title.text += fmt::format(", with subgroups of {}", *witness.subgroup_size);
  return {std::move(title), std::move(lines), &witness, reason};
}

void add_faults(std::vector<Figure>& all, const Result& result) {
  for (const Finding* const fault : faults_worst_first(result)) {
    all.push_back(make_figure(wording_of(*fault).title, fault->lines, fault->witness));
    all.back().places = place_rows(fault->places);
  }
}

void add_outcome(std::vector<Figure>& all, const Explanation& explanation) {
  const std::size_t executions = explanation.executions.size();
  for (std::size_t i = 0; i < executions; ++i) {
    const std::string title = executions == 1 ? "An allowed execution" : ordinal("Execution", i, executions);
    all.push_back(make_figure({title, Tone::Strong}, {}, explanation.executions[i]));
  }
  const std::size_t reasons = explanation.reasons.size();
  for (std::size_t i = 0; i < reasons; ++i) {
    const Reason& reason = explanation.reasons[i];
    // An axiom that the model does not name is called "the axiom on line 5".
    const bool is_named = !reason.axiom.starts_with("the axiom ");
    const std::string title = fmt::format(
        "{} {} ({}, line {})", reasons == 1 ? "Forbidden by" : ordinal("Reason", i, reasons) + ':',
        is_named ? "the axiom " + reason.axiom : "an axiom", reason.file, reason.line);
    all.push_back(make_figure({title, Tone::Strong}, {reason.text}, reason.candidate, &reason));
  }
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

/// The edges of one relation, joined into chains: "a -> c -> d, b -> e".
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
  const bool faults_first = leads_with_faults(explanation);
  if (faults_first) add_faults(all, explanation.result);
  if (faults_first && !explanation.outcome.empty()) all.push_back({outcome_sentence(explanation)});
  add_outcome(all, explanation);
  if (!faults_first) add_faults(all, explanation.result);
  return all;
}

std::vector<Figure> fault_figures(const Result& result) {
  std::vector<Figure> all;
  add_faults(all, result);
  return all;
}

std::vector<Row> hardware_table(const Explanation& explanation) {
  std::vector<Row> rows = hardware_rows(explanation.result);
  // The first row is the verdict on `hang`. A "yes" has a figure of its own, which the row would repeat.
  if (!rows.empty() && explanation.result.hang == Verdict::Yes) rows.erase(rows.begin());
  return rows;
}

std::vector<std::string> hardware_lines(const Explanation& explanation) {
  std::vector<std::string> lines;
  for (const Row& row : hardware_table(explanation)) {
    if (row.front().text.empty()) {
      lines.back() += "; " + row.back().text;
    } else {
      lines.push_back(row.front().text + ": " + row.back().text);
    }
  }
  return lines;
}

Cell headline(const Explanation& explanation) {
  if (leads_with_faults(explanation)) {
    const std::vector<const Finding*> faults = faults_worst_first(explanation.result);
    std::vector<std::string> sentences;
    sentences.reserve(faults.size());
    for (const Finding* const fault : faults) sentences.push_back(wording_of(*fault).sentence);
    return {fmt::format("{}", fmt::join(sentences, " ")), wording_of(*faults.front()).title.tone};
  }
  if (!explanation.outcome.empty()) return outcome_sentence(explanation);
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
  if (!event.action.empty()) return event.action;
  if (event.kind == Witness::Kind::Fence) return "fence";
  if (event.kind == Witness::Kind::Barrier) return "barrier";
  return fmt::format("{} {} = {}", event.kind == Witness::Kind::Read ? 'R' : 'W', event.location,
                     event.value);
}

std::string event_place(const Witness::Event& event) {
  if (!event.action.empty()) return program_place(event);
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
  if (is_of_program(witness)) return timeline_rows(witness);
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
