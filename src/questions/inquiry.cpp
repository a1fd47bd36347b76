#include "questions/inquiry.hpp"

#include <algorithm>

namespace fenceline::questions {

Asked& Inquiry::ask(Question question, Asked::OnWitness on_witness) {
  return asked_.emplace_back(std::move(question), std::move(on_witness));
}

bool Inquiry::is_answered() const {
  return !wants_states() && !wants_count() && std::ranges::none_of(asked_, &Asked::is_open);
}

void Inquiry::accept(Asked& asked, cat::Evaluator& witness) {
  asked.verdict_ = Verdict::Yes;
  if (asked.on_witness_) asked.on_witness_(witness);
}

void Inquiry::answer_yes(Asked& asked, const Execution& witness) {
  accept(asked, second_check_.confirm(asked.question, witness));
}

bool Inquiry::add_state(const Execution& execution) {
  constexpr std::size_t states_between_announcements = 256;
  if (!states_.insert(final_state_of(execution)).second) return true;
  cat::Evaluator& evaluator = second_check_.confirm(Ends(), execution);
  if (!listing_.value().on_state(execution)) {
    listing_->status = Listing::Status::StoppedByAsker;
    return false;
  }
  for (Asked& asked : asked_) {
    if (asked.is_open() && std::holds_alternative<Ends>(asked.question) &&
        is_witness(asked.question, task_.lowered.program().condition, evaluator))
      accept(asked, evaluator);
  }
  if (states_.size() % states_between_announcements == 0)
    announce(info_of(QuestionKind::States).name, events_);
  return true;
}

void Inquiry::announce(std::string_view question, std::size_t events) {
  events_ = events;
  if (task_.options.progress) task_.options.progress({question, events, states_.size()});
}

}  // namespace fenceline::questions
