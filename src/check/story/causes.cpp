#include "check/story/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "check/story/gpu.hpp"

namespace fenceline::checks::story {
namespace {

bool has_order(const Execution::Event& event, Tag half) {
  const Tags& tags = event.label.tags;
  if (const Order written = event.label.written; written != Order::Plain)
    return half == Tag::Acquire ? acquires(written) : releases(written);
  return tags.has(half) || tags.has(Tag::AcqRel) || tags.has(Tag::SeqCst);
}

/// The model's `hb`. That of a CPU lacks most of program order, and also has links that the source does not
/// promise. So it gains the one, and keeps only the pairs that lead from a release to an acquire.
BitMatrix order_in_source(const Story& story) {
  const Execution& execution = story.execution;
  const BitMatrix& happens_before = story.evaluator.value(story.evaluator.model().happens_before);
  if (!is_of_cpu(execution.layout->vocabulary)) return happens_before;
  BitMatrix order = story.evaluator.value(Base::ProgramOrder);
  const auto ends_with = [&](Tag half, const BitMatrix& way) {
    std::vector<std::vector<std::size_t>> ends(execution.events.size());
    for (std::size_t id = 0; id < ends.size(); ++id) {
      if (!has_order(execution.events[id], half)) continue;
      if (execution.events[id].is_access()) ends[id].push_back(id);
      if (!execution.events[id].is_access())
        for_each_bit(way.row(id), [&](std::size_t access) { ends[access].push_back(id); });
    }
    return ends;
  };
  const auto releases = ends_with(Tag::Release, order);
  const auto acquires = ends_with(Tag::Acquire, order.inverse());
  happens_before.for_each([&](std::size_t from, std::size_t to) {
    if (!execution.events[from].is_write() || !execution.events[to].is_read()) return;
    for (const std::size_t release : releases[from]) {
      for (const std::size_t acquire : acquires[to]) order.add(release, acquire);
    }
  });
  return order.closure();
}

/// A read that takes its value from a write of another thread, perhaps through updates.
struct Link {
  std::size_t write = 0;
  std::size_t read = 0;
};

/// Looks for a way from one step to another that is happens-before but for a few links.
class LinkSearch {
 public:
  LinkSearch(const Story& story, const Step& earlier, const Step& later)
      : story_(story),
        execution_(story.execution),
        events_(execution_.events),
        order_(order_in_source(story)),
        reached_(events_.size()),
        leads_on_(events_.size()) {
    if (earlier.first_event < execution_.threads[earlier.thread].end_event) reach(earlier.first_event);
    if (later.end_event > execution_.threads[later.thread].first_event) aim_at(later.end_event - 1);
  }

  /// In the order of the way. Empty if there is none, or if it needs no link.
  std::vector<Link> find() {
    constexpr std::size_t most_links = 3;
    for (std::size_t id = 0; id < events_.size(); ++id) {
      if (reached_[id] && leads_on_[id]) return {};
    }
    std::vector<std::vector<Link>> rounds;
    while (rounds.size() < most_links) {
      const std::vector<Link>& links = rounds.emplace_back(links_out());
      if (std::ranges::any_of(links, [&](Link link) { return leads_on_[link.read]; }))
        return way_back(rounds);
      for (const Link link : links) reach(link.read);
    }
    return {};
  }

  [[nodiscard]] bool releases(std::size_t write) const {
    const std::size_t first = execution_.threads[*events_[write].thread].first_event;
    for (std::size_t id = write + 1; id-- > first && reached_[id];) {
      if ((id == write || events_[id].kind == Execution::Event::Kind::Fence) &&
          has_order(events_[id], Tag::Release))
        return true;
    }
    return false;
  }

  [[nodiscard]] bool acquires(std::size_t read) const {
    for (std::size_t id = read; id < execution_.threads[*events_[read].thread].end_event && leads_on_[id];
         ++id) {
      if ((id == read || events_[id].kind == Execution::Event::Kind::Fence) &&
          has_order(events_[id], Tag::Acquire))
        return true;
    }
    return false;
  }

 private:
  void reach(std::size_t event) {
    reached_[event] = true;
    for_each_bit(order_.row(event), [&](std::size_t later) { reached_[later] = true; });
  }

  void aim_at(std::size_t event) {
    for (std::size_t id = 0; id < events_.size(); ++id)
      leads_on_[id] = leads_on_[id] || id == event || order_.has(id, event);
  }

  [[nodiscard]] std::vector<Link> links_out() const {
    constexpr std::size_t most_updates = 16;
    std::vector<Link> links;
    for (std::size_t read = 0; read < events_.size(); ++read) {
      if (reached_[read]) continue;
      std::optional<std::size_t> write = events_[read].source;
      for (std::size_t updates = 0; write && events_[*write].thread && updates < most_updates; ++updates) {
        if (reached_[*write]) links.push_back({*write, read});
        write = events_[*write].partner ? events_[*events_[*write].partner].source : std::nullopt;
      }
    }
    return links;
  }

  /// The link that the author meant is likely to be atomic, in the author's code, and half right.
  [[nodiscard]] auto likelihood(Link link) const {
    return std::tuple(leads_on_[link.read], is_atomic(events_[link.write]) && is_atomic(events_[link.read]),
                      story_.steps[story_.steps.of_event(link.read)].is_access(),
                      releases(link.write) || acquires(link.read), link.read);
  }

  std::vector<Link> way_back(const std::vector<std::vector<Link>>& rounds) {
    std::vector<Link> way;
    for (std::size_t round = rounds.size(); round-- > 0;) {
      const Link link = std::ranges::max(rounds[round], {}, [&](Link one) { return likelihood(one); });
      if (!leads_on_[link.read]) break;
      way.insert(way.begin(), link);
      aim_at(link.write);
    }
    return way;
  }

  const Story& story_;
  const Execution& execution_;
  const std::vector<Execution::Event>& events_;
  const BitMatrix order_;
  /// The events that come after the earlier step, and those that come before the later one.
  std::vector<bool> reached_;
  std::vector<bool> leads_on_;
};

std::string what_lacks(const Story& story, const LinkSearch& search, Link link) {
  const Execution& execution = story.execution;
  if (!is_atomic(execution.events[link.write]) || !is_atomic(execution.events[link.read]))
    return "only atomic accesses can order others";
  const bool releases = search.releases(link.write);
  const bool acquires = search.acquires(link.read);
  if (releases && acquires && is_on_gpu(execution)) return why_not_synchronised(story, link.write, link.read);
  if (releases && acquires) return "in this model the two do not synchronise";
  if (releases) return "the read does not acquire";
  return acquires ? "the write does not release" : "the write does not release and the read does not acquire";
}

}  // namespace

bool tell_missing_link(Story& story, StepId earlier, StepId later) {
  LinkSearch search(story, story.steps[earlier], story.steps[later]);
  const std::vector<Link> way = search.find();
  for (const Link link : way) {
    const StepId write = story.steps.of_event(link.write);
    const StepId read = story.steps.of_event(link.read);
    const std::optional<std::size_t> subject = story.steps[later].subject;
    // A race does not explain itself.
    if (subject && !is_atomic(story.execution.events[link.read]) &&
        story.execution.same_location(*subject, link.read))
      return false;
    story.say(fmt::format("{} and then {}, but that orders nothing: {}", story.clause(write),
                          story.clause(read), what_lacks(story, search, link)));
    const std::vector<Execution::Event>& events = story.execution.events;
    if (is_on_gpu(story.execution) && is_atomic(events[link.write]) && is_atomic(events[link.read]))
      tell_missing_fences(story, link.write, link.read, search.releases(link.write),
                          search.acquires(link.read));
    if (!search.releases(link.write)) story.point_at(write);
    if (!search.acquires(link.read)) story.point_at(read);
    story.blame(write);
    story.blame(read);
    if (story.execution.events[link.read].source == link.write) story.blame_edge("rf", write, read);
  }
  return !way.empty();
}

void tell_chances(Story& story) {
  constexpr std::size_t most_told = 3;
  const std::vector<StepId>& chances = story.steps.chances();
  for (std::size_t i = 0; i < std::min(chances.size(), most_told); ++i) {
    story.say(story.clause(chances[i]) + ", as can always happen");
    story.point_at(chances[i]);
  }
}

void tell_reorderings(Story& story) {
  const Execution& execution = story.execution;
  if (story.timeline.is_interleaving()) {
    const auto has_run = [&](const Execution::Thread& thread) {
      const auto events =
          std::span(execution.events).subspan(thread.first_event, thread.end_event - thread.first_event);
      return std::ranges::any_of(events, [](const Execution::Event& event) {
        return event.kind != Execution::Event::Kind::Barrier;
      });
    };
    if (std::ranges::count_if(execution.threads, has_run) > 1)
      story.say("nothing is reordered here, so no stronger memory order would help");
    return;
  }
  std::vector<bool> dull(execution.events.size());
  for (std::size_t id = 0; id < dull.size(); ++id)
    dull[id] = execution.events[id].thread && !story.steps[story.steps.of_event(id)].is_access();
  const std::vector<Timeline::Stretch> cycle = story.timeline.cycle(dull);
  const BitMatrix& ordered = story.evaluator.value(story.evaluator.model().ordered_chain);
  bool has_told = false;
  for (const auto [first, last] : cycle) {
    const StepId earlier = story.steps.of_event(first);
    const StepId later = story.steps.of_event(last);
    story.blame(earlier);
    story.blame(later);
    if (earlier == later || ordered.has(first, last) || execution.same_location(first, last)) continue;
    story.say(fmt::format("{}in {}, {} is not ordered before {}",
                          has_told ? "and " : "this takes a reordering: ", story.thread_of(earlier),
                          story.noun(earlier), story.noun(later)));
    story.point_at(earlier);
    story.point_at(later);
    story.blame_edge("reordered", earlier, later);
    has_told = true;
  }
  if (!has_told)
    story.say(
        "no interleaving gives this: the threads see the marked writes in different orders, which only "
        "seq_cst rules out");
}

std::vector<StepId> locks_held(const Story& story, Moment moment) {
  const Steps& steps = story.steps;
  std::vector<StepId> held;
  for (std::size_t id = story.execution.threads[moment.thread].first_event; id < moment.next_event; ++id) {
    const Call* const call = steps.calls(id).on_lock;
    if (call == nullptr || !story.execution.events[id].is_write()) continue;
    const StepId step = steps.of_event(id);
    if (call->kind == Call::Kind::Unlock) {
      const auto lock = std::find_if(held.rbegin(), held.rend(), [&](StepId one) {
        return story.execution.same_location(*steps[one].subject, id);
      });
      if (lock != held.rend()) held.erase(lock.base() - 1);
    } else if (steps[step].subject == id && !steps[step].is_endless && steps[step].call == call) {
      held.push_back(step);
    }
  }
  return held;
}

}  // namespace fenceline::checks::story
