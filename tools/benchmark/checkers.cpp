#include "checkers.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <utility>

namespace fenceline::bench {
namespace {

std::vector<std::string> with_files(std::vector<std::string> command, const Work& work) {
  command.insert(command.end(), work.files.begin(), work.files.end());
  return command;
}

Run faster(const Run& a, const Run& b) {
  if (a.cost.finished != b.cost.finished) return a.cost.finished ? a : b;
  return a.cost.cpu_seconds <= b.cost.cpu_seconds ? a : b;
}

/// Reads herd7's log. A raised flag hides "Ok" or "No", so the verdict comes from the witnesses.
std::vector<Answer> read_log(const std::string& log) {
  std::vector<Answer> answers;
  std::istringstream lines(log);
  std::string kind;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string first;
    words >> first;
    if (first == "Test") words >> answers.emplace_back().test >> kind;
    if (answers.empty()) continue;
    if (first == "States") words >> answers.back().states.emplace();
    if (first == "Positive:") {
      std::size_t positive = 0;
      std::size_t negative = 0;
      words >> positive >> first >> negative;
      answers.back().holds = kind == "Allowed" ? positive > 0 : negative == 0;
    }
  }
  return answers;
}

Answer read_line(const std::string& line) {
  const auto json = nlohmann::json::parse(line, nullptr, false);
  if (!json.is_object() || !json.contains("verdicts")) return {};
  Answer answer{json["test"]};
  const std::string holds = json["verdicts"].value("holds", "unknown");
  if (holds != "unknown") answer.holds = holds == "yes";
  if (json.value("states_complete", false)) answer.states = json["states"].size();
  return answer;
}

}  // namespace

std::vector<Answer> known_answers(const std::string& folder, const Work& work) {
  const std::filesystem::path suite = std::filesystem::canonical(folder);
  std::map<std::filesystem::path, Answer> by_file;
  std::ifstream manifest(suite.string() + ".jsonl");
  for (std::string line; std::getline(manifest, line);) {
    const auto row = nlohmann::json::parse(line);
    if (row.at("model") != work.model || !row.value("args", nlohmann::json()).empty()) continue;
    const auto& expected = row.at("expect");
    Answer& answer = by_file[suite.parent_path() / row.at("file").get<std::string>()];
    if (expected.contains("holds")) answer.holds = expected["holds"] == "yes";
    if (expected.contains("states")) answer.states = expected["states"].size();
  }
  std::vector<Answer> answers;
  answers.reserve(work.files.size());
  for (const std::string& file : work.files) answers.push_back(by_file[std::filesystem::canonical(file)]);
  return answers;
}

Run run_fenceline(const std::string& program, const std::string& engine, const Work& work,
                  const Limits& limits) {
  const std::string questions = work.wants_states ? "states,holds,race" : "holds";
  Run run{measure(with_files({program, "check", "-j", "1", "--format", "json", "--model", work.model,
                              "--engine", engine, "--ask", questions, "--max-states", "1000000", "--"},
                             work),
                  limits)};
  std::istringstream lines(std::exchange(run.cost.output, {}));
  for (std::string line; std::getline(lines, line);) run.answers.push_back(read_line(line));
  run.answers.resize(work.files.size());
  return run;
}

Run run_herd(const std::string& program, const Work& work, const Limits& limits) {
  const auto run = [&](std::vector<std::string> command) {
    Measurement cost = measure(with_files(std::move(command), work), limits);
    return Run{cost, read_log(cost.output)};
  };
  return faster(run({program, "-model", "rc11.cat"}),
                run({program, "-model", "rc11.cat", "-optace", "true"}));
}

}  // namespace fenceline::bench
