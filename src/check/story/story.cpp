#include "check/story/story.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/story/excerpt.hpp"
#include "vocabulary/questions.hpp"

namespace fenceline::checks::story {

Story::Story(cat::Evaluator& its_evaluator, std::string question)
    : evaluator(its_evaluator),
      execution(evaluator.execution()),
      steps(execution),
      timeline(execution),
      finding_{std::move(question)} {}

std::vector<Frame> Story::stack(StepId step) const {
  std::vector<Frame> frames = own_frames(steps[step].origin);
  return frames.empty() ? own_frames(execution.layout->threads[steps[step].thread].started_at) : frames;
}

std::string Story::place(StepId step) const {
  const std::vector<Frame> frames = stack(step);
  if (frames.empty()) return "in the standard library";
  std::string innermost = short_place(frames.front());
  if (own_frames(steps[step].origin).empty()) return "in the standard library, started at " + innermost;
  // A line of someone else's header means little without the user's call.
  const auto call = std::ranges::find(frames, Frame::Owner::User, &Frame::owner);
  if (call == frames.begin() || call == frames.end()) return innermost;
  return fmt::format("{} via {}", innermost, short_place(*call));
}

std::string Story::deed(StepId step) const {
  const std::string& mode = steps[step].mode;
  return fmt::format("{} ({}{}{})", steps[step].action, mode, mode.empty() ? "" : ", ", place(step));
}

std::string Story::clause(StepId step) const { return fmt::format("{} {}", thread_of(step), deed(step)); }

std::string Story::noun(StepId id) const {
  // By `Witness::Kind`, and by `Call::Kind`.
  constexpr std::array accesses = {"read of", "write of", "fence", "", "update of"};
  constexpr std::array calls = {"lock of",         "lock of", "unlock of", "wait on",
                                "notification of", "wait on", "signal to"};
  const Step& step = steps[id];
  const bool has_name = step.subject && execution.events[*step.subject].is_access();
  if (step.kind == Witness::Kind::Step && (step.call == nullptr || !has_name))
    return fmt::format("where it {}", deed(id));
  const std::string what = step.call != nullptr
                               ? calls.at(static_cast<std::size_t>(step.call->kind))
                               : fmt::format("{} {}", step.mode.empty() ? "plain" : step.mode,
                                             accesses.at(static_cast<std::size_t>(step.kind)));
  return fmt::format("the {}{} ({})", what, has_name ? " " + steps.name(*step.subject) : "", place(id));
}

std::pair<std::size_t, std::size_t> Story::time(StepId id) const {
  const Step& step = steps[id];
  if (step.subject) return {timeline.time(*step.subject), 0};
  if (const auto moved = moved_.find(id); moved != moved_.end()) return moved->second;
  const Execution::Thread& thread = execution.threads[step.thread];
  if (step.first_event == thread.end_event && thread.fate != Fate::Ended) return {SIZE_MAX, id};
  return {time_before(step), id + 1};
}

std::size_t Story::time_before(const Step& step) const {
  return step.first_event == execution.threads[step.thread].first_event ? 0
                                                                        : timeline.time(step.first_event - 1);
}

void Story::tell_after(StepId step, StepId earlier) {
  // The reader should not think that it has waited for all that a thread did later.
  const std::optional<std::size_t> event = steps[earlier].subject;
  const std::size_t start = event ? timeline.time(*event) : time_before(steps[earlier]);
  const std::size_t at = std::max(time_before(steps[step]), start);
  moved_[earlier] = {start, earlier + 1};
  moved_[step] = {at, std::max(step, earlier) + 2};
}

void Story::say(std::string sentence) {
  if (std::ranges::count(finding_.lines, sentence) == 0) finding_.lines.push_back(std::move(sentence));
}

void Story::show(StepId step) {
  if (std::ranges::count(shown_, step) == 0) shown_.push_back(step);
}

void Story::blame(StepId step) {
  show(step);
  culprits_.push_back(step);
}

void Story::add_place(std::string what, std::vector<Frame> frames) {
  const auto is_same = [&](const Finding::Place& other) {
    return other.what == what && other.stack == frames;
  };
  if (frames.empty() || std::ranges::any_of(finding_.places, is_same)) return;
  const Frame& innermost = frames.front();
  // An editor or a code host has the user's files, but may not have a library's.
  const auto own = std::ranges::find(frames, Frame::Owner::User, &Frame::owner);
  const Frame& shown = own != frames.end() ? *own : innermost;
  if (finding_.places.empty()) finding_.position = {shown.file, shown.line, shown.column};
  std::string text = source_.text(innermost);
  finding_.places.push_back({std::move(what), std::move(frames), std::move(text)});
}

void Story::point_at(StepId step, const std::string& what) {
  blame(step);
  if (std::ranges::count(pointed_at_, step) > 0) return;
  pointed_at_.push_back(step);
  add_place(fmt::format("{} {}", thread_of(step), what.empty() ? steps[step].action : what), stack(step));
}

void Story::point_at_allocation(std::size_t event) {
  if (!execution.events[event].is_access()) return;
  add_place(fmt::format("{} is in the object that is allocated here", steps.name(event)),
            own_frames(steps.object(event).allocated_at));
}

void Story::blame_edge(std::string relation, StepId from, StepId to) {
  blame(from);
  blame(to);
  if (from != to) edges_.push_back({std::move(relation), from, to, true});
}

Finding Story::finish() {
  const QuestionKind kind = kind_of(finding_.question);
  finding_.witness = excerpt(
      *this, {shown_, culprits_, edges_, kind == QuestionKind::Hang || kind == QuestionKind::DeadlockProne},
      source_);
  return std::move(finding_);
}

}  // namespace fenceline::checks::story
