// The steps that matter are those that the finding speaks of, and then their causes, nearest first: the write
// that a read sees, the write that it misses, and the step before it in its thread.

#include "check/story/excerpt.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace fenceline::checks::story {
namespace {

constexpr std::size_t usual_steps = 12;
/// It is better to show all of an execution than to leave out a few steps.
constexpr std::size_t steps_shown_whole = 16;
constexpr std::size_t most_steps = 20;

class Excerpt {
 public:
  Excerpt(const Story& story, const Topics& topics)
      : story_(story),
        topics_(topics),
        steps_(story.steps),
        events_(story.execution.events),
        by_thread_(story.execution.threads.size()) {
    for (StepId id = 0; id < steps_.size(); ++id) by_thread_[steps_[id].thread].push_back(id);
    for (std::vector<StepId>& own : by_thread_)
      std::ranges::sort(own, {}, [&](StepId id) { return story.time(id); });
  }

  Witness make(SourceLines& source) {
    choose(topics_.shown);
    std::ranges::sort(chosen_, {}, [&](StepId id) { return story_.time(id); });
    add_threads();
    add_initial_writes();
    witness_.events_left_out = std::ranges::count_if(
        events_, [](const Execution::Event& event) { return event.thread.has_value(); });
    for (const StepId id : chosen_) {
      index_[id] = witness_.events.size();
      witness_.events.push_back(event_of(id, source));
      witness_.events.back().culprit = is_culprit(id);
      witness_.events_left_out -= steps_[id].end_event - steps_[id].first_event;
    }
    for (const Witness::Edge& edge : topics_.edges) link(edge.relation, edge.from, edge.to, true);
    for (const StepId id : chosen_) add_edges_of(id);
    return std::move(witness_);
  }

 private:
  // Choosing.

  [[nodiscard]] bool is_culprit(StepId id) const { return std::ranges::count(topics_.culprits, id) > 0; }

  /// The step of another thread that gives a step its last value from outside.
  [[nodiscard]] std::optional<StepId> supplier(StepId id) const {
    const Step& step = steps_[id];
    for (std::size_t event = step.end_event; event-- > step.first_event;) {
      const std::optional<std::size_t> source = events_[event].source;
      if (source && events_[*source].thread && events_[*source].thread != step.thread)
        return steps_.of_event(*source);
    }
    return std::nullopt;
  }

  /// The step of another thread that overwrites what a step reads.
  [[nodiscard]] std::optional<StepId> overwriter(StepId id) const {
    if (steps_[id].kind != Witness::Kind::Read) return std::nullopt;
    const std::optional<std::size_t> write = story_.timeline.next_write(steps_[id].first_event);
    if (!write || events_[*write].thread == steps_[id].thread) return std::nullopt;
    return steps_.of_event(*write);
  }

  /// The step before one in its thread. Of a run of steps that are alike, only the last is worth showing.
  [[nodiscard]] std::optional<StepId> previous(StepId id) const {
    const std::vector<StepId>& own = by_thread_[steps_[id].thread];
    for (auto at = std::ranges::find(own, id); at != own.begin();) {
      const Step& step = steps_[*--at];
      if (!step.is_internal && step.action != steps_[id].action) return *at;
    }
    return std::nullopt;
  }

  void choose(const std::vector<StepId>& topics) {
    if (topics.empty()) return;
    const auto end = story_.time(std::ranges::max(topics, {}, [&](StepId id) { return story_.time(id); }));
    const auto can_matter = [&](StepId id) { return !steps_[id].is_internal && story_.time(id) <= end; };
    for (StepId id = 0; id < steps_.size() && chosen_.size() <= steps_shown_whole; ++id) {
      if (can_matter(id) || std::ranges::count(topics, id) > 0) chosen_.push_back(id);
    }
    if (chosen_.size() <= steps_shown_whole) return;
    chosen_.clear();
    // How far a step is from the finding. What passes between threads tells more than what comes before in
    // one.
    std::set<std::pair<std::size_t, StepId>> open;
    for (std::size_t i = 0; i < std::min(topics.size(), most_steps); ++i) open.emplace(0, topics[i]);
    std::set<StepId> seen;
    while (!open.empty()) {
      const auto [distance, id] = *open.begin();
      open.erase(open.begin());
      if (distance > 0 && chosen_.size() >= usual_steps) return;
      if (!seen.insert(id).second) continue;
      if (distance == 0 || can_matter(id)) chosen_.push_back(id);
      if (distance == 0 && !is_culprit(id) && !topics_.culprits.empty()) continue;
      for (const auto& [next, length] :
           {std::pair{supplier(id), 1}, {overwriter(id), 2}, {previous(id), 3}}) {
        if (next) open.emplace(distance + length, *next);
      }
    }
  }

  // Writing.

  [[nodiscard]] std::string function_of(ThreadId thread) const {
    for (const StepId id : by_thread_[thread]) {
      const std::vector<Frame> frames = own_frames(steps_[id].origin);
      if (!frames.empty()) return frames.back().function;
    }
    return {};
  }

  void add_threads() {
    for (std::size_t id = 0; id < by_thread_.size(); ++id) {
      const ThreadId thread(id);
      if (std::ranges::none_of(chosen_, [&](StepId step) { return steps_[step].thread == thread; })) continue;
      const Fate fate = topics_.are_waits ? story_.execution.threads[id].fate : Fate::Ended;
      threads_[thread] = witness_.threads.size();
      witness_.threads.push_back({.name = std::string(story_.thread(thread)),
                                  .fate = fate == Fate::Cycle       ? "livelocks"
                                          : fate == Fate::Preempted ? "not scheduled"
                                          : is_stuck(fate)          ? "waits"
                                                                    : "",
                                  .function = id == 0 ? "" : function_of(thread)});
    }
  }

  void add_initial_writes() {
    for (const StepId id : chosen_) {
      const std::optional<std::size_t> source =
          steps_[id].is_access() ? events_[steps_[id].first_event].source : std::nullopt;
      if (!source || events_[*source].thread || !initial_.emplace(*source, witness_.events.size()).second)
        continue;
      witness_.events.push_back(
          {.kind = Witness::Kind::Write, .location = steps_.name(*source), .value = steps_.value(*source)});
    }
  }

  [[nodiscard]] Witness::Event event_of(StepId id, SourceLines& source) const {
    const Step& step = steps_[id];
    Witness::Event event{.kind = step.kind,
                         .thread = threads_.at(step.thread),
                         .mode = step.mode,
                         .repeats = step.is_endless && topics_.are_waits,
                         .stack = story_.stack(id),
                         .action = step.action};
    if (step.is_access()) {
      event.location = steps_.name(*step.subject);
      event.value = steps_.value(*step.subject);
    }
    if (event.stack.empty()) return event;
    const Frame& frame = event.stack.front();
    event.file = frame.file;
    event.line = frame.line;
    event.column = frame.column;
    event.text = source.text(frame);
    return event;
  }

  void link(const std::string& relation, std::optional<StepId> from, std::optional<StepId> to,
            bool culprit = false) {
    if (!from || !to || !index_.contains(*from) || !index_.contains(*to)) return;
    const Witness::Edge edge{relation, index_[*from], index_[*to], culprit};
    const auto is_same = [&](const Witness::Edge& other) {
      return (other.relation == relation || (relation == "fr" && other.relation == "race")) &&
             other.from == edge.from && other.to == edge.to;
    };
    if (std::ranges::none_of(witness_.edges, is_same)) witness_.edges.push_back(edge);
  }

  /// Whether a step that reads from another is ordered after it by that alone.
  [[nodiscard]] bool synchronise(StepId writer, StepId reader) const {
    const auto can_order = [](const Step& step) {
      return step.call != nullptr || (!step.mode.empty() && step.mode != "relaxed");
    };
    const BitMatrix& order = story_.evaluator.value(story_.evaluator.model().happens_before);
    return can_order(steps_[writer]) && can_order(steps_[reader]) &&
           order.has(*steps_[writer].subject, steps_[reader].end_event - 1);
  }

  void add_edges_of(StepId id) {
    const Step& step = steps_[id];
    const auto is_own = [&](StepId other) { return steps_[other].thread == step.thread; };
    const auto next = std::find_if(std::ranges::find(chosen_, id) + 1, chosen_.end(), is_own);
    if (next != chosen_.end()) link("po", id, *next);
    // That a read does not see a later write goes without saying.
    if (const std::optional<StepId> write = overwriter(id);
        write && (story_.time(*write) < story_.time(id) || (is_culprit(id) && is_culprit(*write))))
      link("fr", id, write);
    if (const std::optional<StepId> from = supplier(id); from && synchronise(*from, id)) link("sw", from, id);
    if (!step.is_access()) return;
    const std::optional<std::size_t> source = events_[step.first_event].source;
    if (source && events_[*source].thread) link("rf", steps_.of_event(*source), id);
    if (source && !events_[*source].thread)
      witness_.edges.push_back({"rf", initial_.at(*source), index_[id]});
  }

  const Story& story_;
  const Topics& topics_;
  const Steps& steps_;
  const std::vector<Execution::Event>& events_;
  /// In program order.
  std::vector<std::vector<StepId>> by_thread_;
  std::vector<StepId> chosen_;

  Witness witness_;
  /// Where threads, initial writes and steps are in the witness.
  std::map<ThreadId, std::size_t> threads_;
  std::map<std::size_t, std::size_t> initial_;
  std::map<StepId, std::size_t> index_;
};

}  // namespace

Witness excerpt(const Story& story, const Topics& topics, SourceLines& source) {
  return Excerpt(story, topics).make(source);
}

}  // namespace fenceline::checks::story
