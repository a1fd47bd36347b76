// Measures fenceline, and herd7 if it is given, on suites and on growing families. A time counts only
// with the right answer.

#include <fenceline/test.hpp>

#include <fmt/format.h>
#include <unistd.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "checkers.hpp"
#include "families.hpp"

namespace fenceline::bench {
namespace {

namespace fs = std::filesystem;

struct Settings {
  std::vector<std::string> suites;
  std::vector<std::string> families;
  bool no_families = false;
  bool grow = false;
  bool print = false;
  bool broken = false;
  std::string fenceline;
  std::string engine = "auto";
  std::string herd;
  Limits limits;
};

/// "c-ring" or "c-ring:12".
std::pair<const Family&, int> find_family(const std::string& word) {
  const std::size_t colon = word.find(':');
  const auto* family = std::ranges::find(families, word.substr(0, colon), &Family::name);
  if (family == families.end())
    throw std::runtime_error(fmt::format("'{}' is not a family; see --help", word));
  const int size = colon == std::string::npos ? family->size : std::atoi(word.c_str() + colon + 1);
  if (size < 2 * family->step || size > 1024) {
    throw std::runtime_error(fmt::format("the size in '{}' must be from {} to 1024", word, 2 * family->step));
  }
  return {*family, size};
}

Work find_suite(const std::string& folder) {
  Work work;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".litmus") work.files.push_back(entry.path().string());
  }
  if (work.files.empty()) throw std::runtime_error(folder + " has no .litmus file");
  std::ranges::sort(work.files);
  const std::string model = Test::load(work.files.front()).default_model();
  work.model = model == "cpp20" ? "rc11" : model;
  work.wants_states = work.model == "rc11";
  return work;
}

/// The tests that both decided, with different answers. herd7's are matched by name, in order.
std::size_t disagreements(const std::vector<Answer>& ours, const std::vector<Answer>& theirs) {
  std::size_t count = 0;
  auto our = ours.begin();
  for (const Answer& their : theirs) {
    const auto match =
        their.test.empty() ? our : std::ranges::find(our, ours.end(), their.test, &Answer::test);
    if (match == ours.end()) continue;
    const auto differ = [](const auto& a, const auto& b) { return a && b && a != b; };
    if (differ(match->holds, their.holds) || differ(match->states, their.states)) ++count;
    our = match + 1;
  }
  return count;
}

class Benchmark {
 public:
  explicit Benchmark(const Settings& settings)
      : settings_(settings), scratch_((fs::temp_directory_path() / "fenceline-bench-XXXXXX").string()) {
    if (mkdtemp(scratch_.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
    fmt::print("{:<28}{:<11}{:>9}{:>9}{:>9}  {}\n", "work", "checker", "CPU s", "MiB", "ratio", "answers");
  }
  ~Benchmark() {
    std::error_code ignored;
    fs::remove_all(scratch_, ignored);
  }
  Benchmark(const Benchmark&) = delete;
  Benchmark& operator=(const Benchmark&) = delete;

  [[nodiscard]] bool all_right() const { return all_right_; }

  void suite(const std::string& folder) {
    const Work work = find_suite(folder);
    const std::string label =
        fmt::format("{} ({})", fs::canonical(folder).filename().string(), work.files.size());
    constexpr int patience = 20;
    contest(label, work, {patience * settings_.limits.cpu_seconds, settings_.limits.mebibytes}, std::nullopt,
            known_answers(folder, work));
  }

  /// Whether fenceline decided it, both whole and broken. The broken form is there to show that the verdict
  /// is not always "holds", so it is asked only that.
  bool family(const Family& family, int size) {
    bool decided = true;
    for (const bool broken : {false, true}) {
      const std::string file = scratch_ + "/family.litmus";
      std::ofstream(file) << family.text(size, broken);
      const std::string label = fmt::format("{} {}{}", family.name, size, broken ? " broken" : "");
      decided = contest(label, {{file}, family.is_c() ? "rc11" : "ptx", family.is_c() && !broken},
                        settings_.limits, !broken) &&
                decided;
    }
    return decided;
  }

  /// Goes up by about a quarter each time, until a size is not decided.
  void grow(const Family& grown) {
    int largest = 0;
    for (int size = 2 * grown.step; size <= 1024 && family(grown, size);
         size += std::max(1, size / 4 / grown.step) * grown.step) {
      largest = size;
    }
    fmt::print("{}: the largest size decided is {}\n", grown.name, largest);
  }

 private:
  /// Prints a line for fenceline and one for herd7, and says whether fenceline decided everything.
  bool contest(const std::string& label, const Work& work, const Limits& limits, std::optional<bool> expected,
               const std::vector<Answer>& known = {}) {
    const Run ours = run_fenceline(settings_.fenceline, settings_.engine, work, limits);
    const std::vector<Answer> truth = expected ? std::vector<Answer>{{"", expected}} : known;
    const bool decided =
        line(label, "fenceline", work, ours, ours, disagreements(ours.answers, truth), "WRONG");
    if (expected != false && work.model == "rc11" && !settings_.herd.empty()) {
      const Run theirs = run_herd(settings_.herd, work, limits);
      line("", "herd7", work, theirs, ours, disagreements(ours.answers, theirs.answers), "DISAGREE");
    }
    return decided;
  }

  bool line(const std::string& label, std::string_view checker, const Work& work, const Run& run,
            const Run& ours, std::size_t wrong, std::string_view fault) {
    const auto count = static_cast<std::size_t>(std::ranges::count_if(run.answers, [&](const Answer& answer) {
      return answer.holds && (answer.states || !work.wants_states);
    }));
    std::string answers = fmt::format("{} of {} decided", count, work.files.size());
    if (!run.cost.finished) answers += ", past the limits";
    if (wrong > 0) answers += fmt::format(", {} {}", wrong, fault);
    const std::string ratio = &run == &ours || !ours.cost.finished
                                  ? ""
                                  : fmt::format("{}{:.1f}", run.cost.finished ? "" : ">",
                                                run.cost.cpu_seconds / ours.cost.cpu_seconds);
    fmt::print("{:<28}{:<11}{:>9.3f}{:>9.0f}{:>9}  {}\n", label, checker, run.cost.cpu_seconds,
               run.cost.peak_mebibytes, ratio, answers);
    std::fflush(stdout);
    all_right_ = all_right_ && wrong == 0;
    return run.cost.finished && count == work.files.size();
  }

  const Settings& settings_;
  std::string scratch_;
  bool all_right_ = true;
};

int run(Settings& settings) {
  if (settings.families.empty() && !settings.no_families) {
    for (const Family& family : families) settings.families.emplace_back(family.name);
  }
  std::vector<std::pair<const Family&, int>> chosen;
  for (const std::string& word : settings.families) chosen.push_back(find_family(word));
  if (settings.print) {
    for (const auto& [family, size] : chosen) fmt::print("{}", family.text(size, settings.broken));
    return 0;
  }
  Benchmark benchmark(settings);
  for (const std::string& folder : settings.suites) benchmark.suite(folder);
  for (const auto& [family, size] : chosen) {
    if (settings.grow) {
      benchmark.grow(family);
    } else {
      benchmark.family(family, size);
    }
  }
  return benchmark.all_right() ? 0 : 1;
}

void declare(CLI::App& app, Settings& settings) {
  std::string names = "Families:";
  for (const Family& family : families) names += fmt::format(" {}", family.name);
  app.footer(names + "\n'tools/bench --kernels' runs Google Benchmark on the relation kernels.");
  app.add_option("suite", settings.suites, "Folders of tests in one language")->check(CLI::ExistingDirectory);
  auto* family = app.add_option("--family", settings.families, "NAME or NAME:SIZE (default: all)")
                     ->allow_extra_args(false);
  app.add_flag("--no-families", settings.no_families, "Only the suites")->excludes(family);
  app.add_flag("--grow", settings.grow, "Find the largest size of each family that is decided");
  auto* print =
      app.add_flag("--print", settings.print, "Print the family's test, and measure nothing")->needs(family);
  app.add_flag("--broken", settings.broken, "Print the form whose claim fails")->needs(print);
  app.add_option("--fenceline", settings.fenceline, "The path of the command to measure");
  app.add_option("--engine", settings.engine, "Its engine")->check(CLI::IsMember({"auto", "z3", "direct"}));
  app.add_option("--herd", settings.herd, "The path of herd7, to run beside it on C tests");
  app.add_option("--seconds", settings.limits.cpu_seconds, "The limit of CPU time for a family (default 30)")
      ->check(CLI::Range(1, 100'000));
}

}  // namespace
}  // namespace fenceline::bench

int main(int count, char** words) {
  CLI::App app("Measures fenceline's CPU time and peak memory, and checks its answers.", "tools/bench");
  try {
    fenceline::bench::Settings settings{
        .fenceline = std::filesystem::path(words[0]).replace_filename("fenceline").string()};
    fenceline::bench::declare(app, settings);
    app.parse(count, words);
    return fenceline::bench::run(settings);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench: {}\n", error.what());
    return 2;
  }
}
