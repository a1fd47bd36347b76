#include "check/excuses.hpp"

#include <algorithm>

#include "questions/failures.hpp"

namespace fenceline::checks {
namespace {

Fault fault_at(const std::string& question, std::span<const questions::FaultSite> sites) {
  Fault fault{question};
  for (const questions::FaultSite& site : sites) {
    std::vector<std::uint32_t> offsets = {site.origin->span.begin};
    for (const Span call : site.origin->calls) offsets.push_back(call.begin);
    fault.sites.insert({std::move(offsets), site.writes});
  }
  return fault;
}

}  // namespace

questions::FaultFilter Excuses::filter_for(const std::string& question) const {
  if (std::ranges::count(faults, question, &Fault::question) == 0) return {};
  return [this, question](std::span<const questions::FaultSite> sites) {
    return !faults.contains(fault_at(question, sites));
  };
}

std::set<Fault> faults_in(const questions::FailsAssertion& assertion, cat::Evaluator& witness) {
  const Execution::Failure failure = first_failure(assertion, witness).value();
  return {fault_at(questions::name_of(assertion),
                   std::array{questions::FaultSite{failure.thread, failure.origin}})};
}

std::set<Fault> faults_in(const questions::RaisesFlag& flag, cat::Evaluator& witness) {
  const Execution& execution = witness.execution();
  std::set<Fault> found;
  for (const cat::Fact& pair : raising_pairs(flag, witness)) {
    Fault fault = fault_at(flag.name, questions::sites_of(execution, pair));
    if (const Execution::Event& event = execution.events[pair.from]; event.is_access())
      fault.variable = execution.layout->cell_at(event.address)->name;
    found.insert(std::move(fault));
  }
  return found;
}

}  // namespace fenceline::checks
