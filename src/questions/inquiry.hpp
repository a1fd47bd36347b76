#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "execution/final_state.hpp"
#include "questions/second_check.hpp"

namespace fenceline::questions {

/// A question, and its answer so far. Only its inquiry can answer it.
class Asked {
 public:
  /// Receives the witness, in an evaluator. It may throw to end the search.
  using OnWitness = std::function<void(cat::Evaluator&)>;

  Asked(Question its_question, OnWitness on_witness)
      : question(std::move(its_question)), on_witness_(std::move(on_witness)) {}

  const Question question;

  [[nodiscard]] Verdict verdict() const { return verdict_; }
  /// Whether an engine should still work on it.
  [[nodiscard]] bool is_open() const {
    return verdict_ == Verdict::Unknown && !is_withdrawn_ && !is_put_off_;
  }
  /// Says that the asker no longer needs the answer.
  void withdraw() { is_withdrawn_ = true; }
  /// Keeps it from the engines for a while, or gives it back to them.
  void put_off(bool is_put_off) { is_put_off_ = is_put_off; }

 private:
  friend class Inquiry;

  OnWitness on_witness_;
  Verdict verdict_ = Verdict::Unknown;
  bool is_withdrawn_ = false;
  bool is_put_off_ = false;
};

/// The final states of a test, as an engine lists them.
struct Listing {
  /// Receives an execution for each different state, and says whether to go on.
  std::function<bool(const Execution&)> on_state;
  enum class Status : std::uint8_t { Open, StoppedByAsker, Complete } status = Status::Open;
};

/// The executions in which every thread ends and the filter passes.
struct Count {
  std::uint64_t all = 0;
  /// Those that make the proposition of the test's condition true.
  std::uint64_t satisfying = 0;
};

/// Some questions about one task, and their answers. It is the only way for an engine to say "yes", and it
/// checks each execution again before it believes that.
class Inquiry {
 public:
  explicit Inquiry(const Task& task) : task_(task), second_check_(task) {}

  // For the one who asks.

  /// The result stays valid as long as the inquiry does. An engine takes the questions in this order.
  Asked& ask(Question question, Asked::OnWitness on_witness = {});
  void ask_for_states(std::function<bool(const Execution&)> on_state) { listing_ = {std::move(on_state)}; }
  void ask_for_count() { wants_count_ = true; }
  /// Says that the other answers, also those of later inquiries, are no longer worth a long search.
  void hurry() { is_hurried_ = true; }

  [[nodiscard]] bool has_all_states() const {
    return listing_ && listing_->status == Listing::Status::Complete;
  }
  [[nodiscard]] const std::optional<Count>& count() const { return count_; }
  /// Why some answers are missing. A reason may be there more than once.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  // For the engine.

  /// The open questions of these types.
  template <typename... Types>
  std::vector<Asked*> open() {
    std::vector<Asked*> found;
    for (Asked& one : asked_) {
      if (one.is_open() && (std::holds_alternative<Types>(one.question) || ...)) found.push_back(&one);
    }
    return found;
  }
  /// Whether some question of this type has the answer "yes".
  template <typename Type>
  [[nodiscard]] bool has_witness() const {
    return std::ranges::any_of(asked_, [](const Asked& one) {
      return one.verdict() == Verdict::Yes && std::holds_alternative<Type>(one.question);
    });
  }
  [[nodiscard]] bool wants_states() const { return listing_ && listing_->status == Listing::Status::Open; }
  [[nodiscard]] bool wants_count() const { return wants_count_ && !count_; }
  [[nodiscard]] bool is_answered() const;
  [[nodiscard]] bool is_hurried() const { return is_hurried_; }

  void answer_yes(Asked& asked, const Execution& witness);
  /// Only for what is proved.
  static void answer_no(Asked& asked) { asked.verdict_ = Verdict::No; }
  /// Gives a final state, which also answers any question that it is a witness of. One that has been given
  /// before is passed over. Returns whether to go on.
  bool add_state(const Execution& execution);
  /// Only if it is proved that there are no other states.
  void close_states() { listing_.value().status = Listing::Status::Complete; }
  void answer_count(Count count) { count_ = count; }
  /// Says why something stays unanswered.
  void note(std::string reason) { notes_.push_back(std::move(reason)); }
  /// Takes back the notes so far, for when another engine may yet answer.
  std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }
  /// Tells the user's callback that the engine turns to a question, with so many events in play.
  void announce(std::string_view question, std::size_t events);

 private:
  static void accept(Asked& asked, cat::Evaluator& witness);

  const Task& task_;
  SecondCheck second_check_;
  std::deque<Asked> asked_;
  std::optional<Listing> listing_;
  StateSet states_;
  bool wants_count_ = false;
  bool is_hurried_ = false;
  std::optional<Count> count_;
  std::vector<std::string> notes_;
  std::size_t events_ = 0;
};

}  // namespace fenceline::questions
