// The least fix of a litmus test for WebGPU. A barrier is not like a fence: one that some thread misses adds
// a hang, and in columns it is several cells that work only together. So the fewest barriers are found by
// trying each set of places, with all else at its strongest. The rest is then lowered, one point after
// another.

#include <fmt/format.h>

#include <map>

#include "fix/diagnose.hpp"
#include "fix/fix.hpp"
#include "fix/webgpu.hpp"

namespace fenceline::fixes {
namespace {

class BarrierSearch {
 public:
  explicit BarrierSearch(Trials& trials)
      : trials_(trials),
        points_(trials.points()),
        has_columns_(trials.program().traits.notation.layout == Notation::Layout::Columns),
        base_(trials.strongest()) {
    for (std::size_t point = 0; point < points_.size(); ++point) {
      if (slot_of(point) != nullptr) base_[point] = 0;
    }
  }

  Fix run() {
    std::optional<Fix> fix;
    const std::optional<Interrupted> interrupted = interruption_of([&] { fix = search(); });
    if (fix) return std::move(*fix);
    return give_up(Fix::Status::Unknown, "No fix was found, since " + interrupted.value().reason + '.', {});
  }

 private:
  /// The points of one barrier: one in a kernel, or one in each column of a workgroup.
  using Meeting = std::vector<std::size_t>;
  static constexpr std::size_t most_trials = 3000;

  [[nodiscard]] const FenceSlot* slot_of(std::size_t point) const {
    return std::get_if<FenceSlot>(&points_[point].place);
  }

  Fix search() {
    const Trial typed = trials_.run(trials_.no_changes());
    if (typed.is_correct()) {
      return trials_.conclude(Fix::Status::Unchanged, trials_.no_changes(),
                              {"The test has no finding, so there is nothing to fix."});
    }
    if (!typed.failed) return give_up(Fix::Status::Unknown, "The test is not proved correct.", typed);
    Trial last = trials_.run(base_);
    if (last.is_correct()) return lowered(base_);
    find_meetings();
    // Where all barriers can stand at once, they only take executions away.
    bool is_settled = meetings_.empty();
    Candidate everywhere = base_;
    if (!has_columns_ && !is_settled) {
      for (const Meeting& meeting : meetings_) add(meeting, everywhere);
      Trial trial = trials_.run(everywhere);
      is_settled = trial.failed && !trial.fails_on(QuestionKind::Hang);
      if (is_settled)
        last = std::move(trial);
      else if (!trial.is_correct())
        everywhere = base_;
    }
    for (std::size_t count = 1; count <= most_new_barriers && !is_settled; ++count) {
      if (const std::optional<Candidate> found = with_more(base_, count, 0)) return lowered(*found);
    }
    if (is_settled && last.failed && !is_cut_short_) {
      return give_up(Fix::Status::Impossible,
                     fmt::format("With workgroup barriers wherever they can stand, there is still {}.",
                                 describe_failure(last)),
                     last);
    }
    if (!is_settled && everywhere != base_) return lowered(everywhere);
    return give_up(Fix::Status::Unknown,
                   fmt::format("No fix was found among those with up to {} new barriers{}.",
                               most_new_barriers, is_cut_short_ ? ", of which only some were tried" : ""),
                   last);
  }

  Fix give_up(Fix::Status status, std::string reason, const Trial& trial) {
    std::vector<std::string> reasons = {std::move(reason)};
    append_details(trial, reasons);
    if (status == Fix::Status::Impossible && trial.fails_on(QuestionKind::Hang))
      reasons.push_back(diagnose(trials_, base_, trial).cause);
    Fix fix = trials_.conclude(status, trials_.no_changes(), std::move(reasons));
    if (trial.failed) fix.left = {trial.question()};
    return fix;
  }

  /// Each way to take one place from each of the workgroup's columns.
  std::vector<Meeting> across(const std::map<std::size_t, Meeting>& columns) {
    std::vector<Meeting> all = {{}};
    for (const auto& [column, places] : columns) {
      std::vector<Meeting> longer;
      for (const Meeting& start : all) {
        for (const std::size_t place : places) longer.emplace_back(start).push_back(place);
      }
      is_cut_short_ = is_cut_short_ || longer.size() > most_trials;
      longer.resize(std::min(longer.size(), most_trials));
      all = std::move(longer);
    }
    return all;
  }

  /// Those at which no thread is left waiting.
  void find_meetings() {
    std::map<int, std::map<std::size_t, Meeting>> workgroups;
    for (std::size_t point = 0; point < points_.size(); ++point) {
      const FenceSlot* const slot = slot_of(point);
      if (slot == nullptr) continue;
      if (!has_columns_) {
        meetings_.push_back({point});
        continue;
      }
      workgroups[trials_.program().threads[slot->column].placement.workgroup][slot->column].push_back(point);
      point += most_new_barriers - 1;
    }
    for (const auto& [workgroup, columns] : workgroups) {
      if (columns.size() > 1) std::ranges::move(across(columns), std::back_inserter(meetings_));
    }
    Options options = trials_.options();
    options.ask = {name_of(QuestionKind::Hang)};
    std::erase_if(meetings_, [&](const Meeting& meeting) {
      Candidate candidate = base_;
      add(meeting, candidate);
      return trials_.run_under(candidate, nullptr, options).failed.has_value();
    });
  }

  /// A column has several points in a row for one place.
  void add(const Meeting& meeting, Candidate& candidate) const {
    for (std::size_t point : meeting) {
      while (candidate[point] != 0) ++point;
      candidate[point] = points_[point].alternatives.size() - 1;
    }
  }

  /// A correct candidate with `count` more of the meetings, from `first` on.
  std::optional<Candidate> with_more(const Candidate& candidate, std::size_t count, std::size_t first) {
    if (count == 0) {
      ++tried_;
      return trials_.run(candidate).is_correct() ? std::optional(candidate) : std::nullopt;
    }
    for (std::size_t next = first; next < meetings_.size(); ++next) {
      is_cut_short_ = is_cut_short_ || tried_ >= most_trials;
      if (tried_ >= most_trials) break;
      Candidate more = candidate;
      add(meetings_[next], more);
      if (std::optional<Candidate> found = with_more(more, count - 1, next + 1)) return found;
    }
    return std::nullopt;
  }

  Fix lowered(Candidate candidate) {
    for (std::size_t point = 0; point < points_.size(); ++point) {
      if (has_columns_ && slot_of(point) != nullptr) continue;
      Candidate lower = candidate;
      lower[point] = 0;
      while (lower != candidate && !trials_.run(lower).is_correct()) ++lower[point];
      candidate = std::move(lower);
    }
    return trials_.conclude(Fix::Status::Changed, candidate, {});
  }

  Trials& trials_;
  const std::vector<EditPoint>& points_;
  bool has_columns_;
  /// The strongest candidate with no new barrier.
  Candidate base_;
  std::vector<Meeting> meetings_;
  std::size_t tried_ = 0;
  bool is_cut_short_ = false;
};

}  // namespace

Fix place_barriers(Trials& trials) { return BarrierSearch(trials).run(); }

}  // namespace fenceline::fixes
