#include "checkers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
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

/// One "yes" refutes the claim, and it takes a "no" for every fault to prove it.
std::optional<bool> has_none(const std::vector<std::string>& faults, const nlohmann::json& verdicts) {
  const auto verdict = [&](const std::string& fault) { return verdicts.value(fault, "unknown"); };
  if (std::ranges::count(faults, "yes", verdict) > 0) return false;
  if (std::ranges::count(faults, "no", verdict) == std::ssize(faults)) return true;
  return std::nullopt;
}

/// An error that was not asked about leaves the claim open.
Answer read_genmc_log(const std::string& log, const std::vector<std::string>& faults) {
  const std::map<std::string, std::string> messages = {{"race", "Error: Non-atomic race"},
                                                       {"assert_fails", "Error: Safety violation"},
                                                       {"hang", "Error: Liveness violation"}};
  const auto says = [&](const std::string& words) { return log.find(words) != std::string::npos; };
  if (says("No errors were detected")) return {.holds = true};
  if (std::ranges::any_of(faults, [&](const std::string& fault) { return says(messages.at(fault)); })) {
    return {.holds = false};
  }
  return {};
}

Answer read_line(const std::string& line, const std::vector<std::string>& faults) {
  const auto json = nlohmann::json::parse(line, nullptr, false);
  if (!json.is_object() || !json.contains("verdicts")) return {};
  Answer answer{json["test"]};
  const std::string holds = json["verdicts"].value("holds", "unknown");
  if (holds != "unknown") answer.holds = holds == "yes";
  if (!faults.empty()) answer.holds = has_none(faults, json["verdicts"]);
  if (json.value("states_complete", false)) answer.states = json["states"].size();
  return answer;
}

void read_manifest(const std::filesystem::path& path, const std::string& model,
                   std::map<std::filesystem::path, Answer>& by_file) {
  std::ifstream manifest(path);
  for (std::string line; std::getline(manifest, line);) {
    const auto row = nlohmann::json::parse(line, nullptr, false);
    if (!row.is_object() || row.value("model", "") != model || !row.contains("expect") ||
        !row.value("args", nlohmann::json()).empty())
      continue;
    const auto& expected = row.at("expect");
    Answer& answer = by_file[path.parent_path() / row.at("file").get<std::string>()];
    if (expected.contains("holds")) answer.holds = expected["holds"] == "yes";
    if (expected.contains("states")) answer.states = expected["states"].size();
  }
}

bool is_of_a_cpu(const std::string& model) {
  return model == "x86" || model == "arm" || model == "riscv" || model == "power";
}

}  // namespace

std::vector<Answer> known_answers(const std::string& folder, const Work& work) {
  const std::filesystem::path suite = std::filesystem::canonical(folder);
  std::map<std::filesystem::path, Answer> by_file;
  for (const auto& entry : std::filesystem::directory_iterator(suite.parent_path())) {
    if (entry.path().extension() == ".jsonl") read_manifest(entry.path(), work.model, by_file);
  }
  std::vector<Answer> answers;
  answers.reserve(work.files.size());
  for (const std::string& file : work.files) answers.push_back(by_file[std::filesystem::canonical(file)]);
  return answers;
}

Run run_fenceline(const std::string& program, const std::string& engine, int jobs, const Work& work,
                  const Limits& limits) {
  std::string questions = !work.wants_states        ? "holds"
                          : is_of_a_cpu(work.model) ? "states,holds"
                                                    : "states,holds,race";
  if (!work.faults.empty()) questions = fmt::to_string(fmt::join(work.faults, ","));
  Run run{measure(
      with_files({program, "check", "-j", std::to_string(jobs), "--format", "json", "--model", work.model,
                  "--engine", engine, "--ask", questions, "--max-states", "1000000", "--"},
                 work),
      limits)};
  std::istringstream lines(std::exchange(run.cost.output, {}));
  for (std::string line; std::getline(lines, line);) run.answers.push_back(read_line(line, work.faults));
  run.answers.resize(work.files.size());
  return run;
}

Run run_herd(const std::string& program, const std::string& kernel_model, const Work& work,
             const Limits& limits) {
  const auto run = [&](std::vector<std::string> command) {
    Measurement cost = measure(with_files(std::move(command), work), limits);
    return Run{cost, read_log(cost.output)};
  };
  std::vector<std::string> command = {program};
  if (work.model == "linux") {
    command.insert(command.end(), {"-I", kernel_model, "-conf", "linux-kernel.cfg"});
  } else if (!is_of_a_cpu(work.model)) {
    command.insert(command.end(), {"-model", "rc11.cat"});
  }
  const Run by_default = run(command);
  command.insert(command.end(), {"-optace", "true"});
  return faster(by_default, run(command));
}

Run run_genmc(const std::string& program, const Work& work, bool has_unordered_writes, const Limits& limits) {
  std::vector<std::string> command = {program, "-rc11", "-disable-estimation", "-check-liveness"};
  if (has_unordered_writes) command.emplace_back("-disable-ipr");
  const Measurement cost = measure(with_files(std::move(command), work), limits);
  return {cost, {read_genmc_log(cost.output, work.faults)}};
}

}  // namespace fenceline::bench
