#include "report/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "report/figure.hpp"
#include "support/code_names.hpp"
#include "vocabulary/questions.hpp"

namespace fenceline::report {
namespace {

std::string file_and_line(const std::string& file, int line) {
  return line == 0 || file.empty() ? file : fmt::format("{}:{}", file, line);
}

std::string brief_place(const Frame& frame) {
  if (frame.file.empty()) return "in " + without_template_arguments(frame.function);
  return file_and_line(std::filesystem::path(frame.file).filename().string(), frame.line);
}

std::string shortened(const std::string& text, std::size_t columns) {
  return display_width(text) <= columns ? text : std::string(start_that_fits(text, columns)) + "...";
}

/// The arguments of a template can fill a screen.
std::string function_name(const std::string& function, std::size_t columns) {
  return display_width(function) <= columns ? function
                                            : shortened(without_template_arguments(function), columns);
}

void add_stack(std::vector<Row>& rows, const std::vector<Frame>& stack) {
  constexpr std::size_t most_frames = 10;
  constexpr std::size_t widest_function = 60;
  for (std::size_t i = 0; i < stack.size(); ++i) {
    const std::string function = function_name(stack[i].function, widest_function);
    if (i + 1 == most_frames && stack.size() > most_frames) {
      rows.push_back({{fmt::format("    and {} more calls", stack.size() - i), Tone::Faint}});
      return;
    }
    const std::string place = file_and_line(nearby_path(stack[i].file), stack[i].line);
    const std::string start = i == 0          ? "in"
                              : place.empty() ? "called from"
                                              : fmt::format("called from {}, in", place);
    rows.push_back({{fmt::format("    {} {}", start, function), Tone::Faint}});
  }
}

/// Where a read has its value from, and the earlier write that it has not seen.
std::string timeline_remarks(const Witness& witness, std::size_t index) {
  std::string text;
  const auto add = [&](const std::string& remark) { text += (text.empty() ? "" : ", ") + remark; };
  const std::optional<std::size_t> source = source_of(witness, index);
  if (source && witness.events[*source].thread)
    add((witness.events[index].kind == Witness::Kind::Read ? "from " : "after ") +
        event_name(witness, *source));
  for (const Witness::Edge& edge : witness.edges) {
    if (edge.relation == "fr" && edge.from == index && edge.to < index)
      add("misses " + event_name(witness, edge.to));
    if (edge.relation == "reordered" && edge.from == index) add("may follow " + event_name(witness, edge.to));
  }
  if (witness.events[index].repeats) add("for ever");
  return text.empty() ? text : " (" + text + ')';
}

}  // namespace

std::string nearby_path(const std::string& file) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path inside = fs::path(file).lexically_relative(fs::current_path(error));
  return inside.empty() || *inside.begin() == ".." ? file : inside.string();
}

bool is_of_program(const Witness& witness) {
  return !witness.events.empty() && !witness.events.back().action.empty();
}

bool orders_may_help(const Finding& finding) {
  const auto is_reordering = [](const Witness::Edge& edge) {
    return edge.relation == "reordered" || (edge.relation == "fr" && edge.to < edge.from);
  };
  const auto is_atomic_culprit = [](const Witness::Event& event) {
    return event.culprit && !event.mode.empty();
  };
  const QuestionKind kind = kind_of(finding.question);
  if (kind == QuestionKind::DeadlockProne || std::ranges::any_of(finding.witness.edges, is_reordering))
    return true;
  // The two ends of a link that does not synchronise.
  return kind != QuestionKind::AssertFails && kind != QuestionKind::Hang &&
         std::ranges::count_if(finding.witness.events, is_atomic_culprit) > 1;
}

std::string thread_title(const Witness::Thread& thread) {
  constexpr std::size_t widest_function = 24;
  if (thread.function.empty()) return thread.name;
  return fmt::format("{} ({})", thread.name, function_name(thread.function, widest_function));
}

std::string program_place(const Witness::Event& event) {
  if (event.stack.empty()) return {};
  std::string innermost = brief_place(event.stack.front());
  const auto call = std::ranges::find(event.stack, Frame::Owner::User, &Frame::owner);
  if (call == event.stack.begin() || call == event.stack.end()) return innermost;
  return fmt::format("{} via {}", innermost, brief_place(*call));
}

std::vector<Row> place_rows(const std::vector<Finding::Place>& places) {
  std::vector<Row> rows;
  for (const Finding::Place& place : places) {
    const Frame& frame = place.stack.front();
    const std::string where = file_and_line(nearby_path(frame.file), frame.line);
    rows.push_back({{where.empty() ? place.what : fmt::format("{}: {}", where, place.what), Tone::Strong}});
    if (!place.text.empty()) rows.push_back({{"    " + place.text}});
    add_stack(rows, place.stack);
  }
  return rows;
}

std::vector<Row> timeline_rows(const Witness& witness) {
  constexpr std::size_t widest_action = 60;
  std::vector<Row> rows;
  for (std::size_t i = 0; i < witness.events.size(); ++i) {
    const Witness::Event& event = witness.events[i];
    if (!event.thread) continue;
    const Tone tone = event.culprit ? Tone::Bad : Tone::Plain;
    rows.push_back({{fmt::format("{} {}: {}", event.culprit ? '*' : ' ', event_name(witness, i),
                                 witness.threads[*event.thread].name),
                     tone},
                    {shortened(event.action, widest_action) + timeline_remarks(witness, i), tone},
                    {event.mode, tone},
                    {program_place(event), Tone::Faint}});
  }
  if (witness.events_left_out > 0)
    rows.push_back(
        {{fmt::format("  ({} left out)", count_of(witness.events_left_out, "other event")), Tone::Faint}});
  return rows;
}

}  // namespace fenceline::report
