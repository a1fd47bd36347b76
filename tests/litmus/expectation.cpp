#include "litmus/expectation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "vocabulary/questions.hpp"

namespace fenceline {
namespace {

std::pair<std::string, std::string> split(const std::string& text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string::npos) throw std::invalid_argument(fmt::format("no '{}' in '{}'", separator, text));
  return {text.substr(0, at), text.substr(at + 1)};
}

std::vector<std::string> between_commas(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, ',');) parts.push_back(part);
  return parts;
}

Scheduler scheduler_named(const std::string& name) {
  const auto* const found = std::ranges::find(scheduler_names, name);
  if (found == scheduler_names.end()) throw std::invalid_argument("unknown scheduler " + name);
  return static_cast<Scheduler>(found - scheduler_names.begin());
}

void read_option(const std::string& option, std::istream& words, ExpectedAnswers& expectation) {
  std::string value;
  if (!option.ends_with("lockstep")) words >> value;
  if (option == "--lockstep" || option == "--no-lockstep") {
    expectation.options.lockstep = option == "--lockstep";
  } else if (option == "--scheduler") {
    expectation.options.scheduler = scheduler_named(value);
  } else if (option == "--subgroup-scheduler") {
    expectation.options.subgroup_scheduler = scheduler_named(value);
  } else if (option == "--subgroup-size") {
    expectation.options.subgroup_size = std::stoi(value);
  } else if (option == "--bound") {
    expectation.options.bound = std::stoi(value);
  } else if (option == "--variant") {
    expectation.model_options.variants.push_back(value);
  } else if (option == "-D") {
    expectation.parse_options.defines.insert(split(value, '='));
  } else if (option == "--groups" || option == "--threads") {
    ParseOptions& launch = expectation.parse_options;
    for (const std::string& side : between_commas(value))
      (option == "--groups" ? launch.groups : launch.threads).push_back(std::stoul(side));
  } else if (option == "--entry") {
    expectation.parse_options.entry = value;
  } else if (option == "--set") {
    const auto [name, values] = split(value, '=');
    expectation.parse_options.values[name] = between_commas(values);
  } else if (option == "--cflag") {
    expectation.parse_options.compiler_flags.push_back(value);
  } else {
    throw std::invalid_argument("unknown option " + option);
  }
}

std::string text_of(std::optional<Verdict> verdict) {
  return verdict ? std::array{"no", "yes", "unknown"}.at(static_cast<std::size_t>(*verdict)) : "unanswered";
}

}  // namespace

ExpectedAnswers read_expectation(const std::string& line) {
  const auto [setup, answers] = split(line, ':');
  ExpectedAnswers expectation;
  expectation.options.survey_progress = false;
  std::istringstream words(setup);
  words >> expectation.model;
  for (std::string option; words >> option;) read_option(option, words, expectation);
  words = std::istringstream(answers);
  for (std::string word; words >> word;) {
    const auto [entry, is_new] = expectation.answers.insert(split(word, '='));
    if (!is_new) throw std::invalid_argument("two answers to " + entry->first);
    expectation.options.ask.push_back(entry->first);
  }
  if (expectation.answers.empty()) throw std::invalid_argument("no answer is expected");
  return expectation;
}

std::string answer(const Result& result, const std::string& question) {
  const QuestionKind kind = kind_of(question);
  if (kind == QuestionKind::States)
    return result.states_complete ? std::to_string(result.states.size()) : "incomplete";
  if (kind == QuestionKind::Executions)
    return result.executions ? std::to_string(*result.executions) : "unknown";
  if (kind == QuestionKind::Queries) {
    std::vector<std::string> verdicts;
    verdicts.reserve(result.queries.size());
    for (const Query& query : result.queries) verdicts.push_back(text_of(query.satisfiable));
    return fmt::format("{}", fmt::join(verdicts, ","));
  }
  return text_of(verdict_on(result, question));
}

}  // namespace fenceline
