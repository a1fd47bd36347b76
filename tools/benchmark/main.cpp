// Measures fenceline, and herd7 and GenMC if they are given, on suites and on growing families. A time counts
// only with the right answer.

#include <fenceline/test.hpp>

#include <fmt/format.h>
#include <unistd.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>

#include "checkers.hpp"
#include "families.hpp"
#include "launches.hpp"

namespace fenceline::bench {
namespace {

namespace fs = std::filesystem;

struct Settings {
  std::vector<std::string> suites;
  std::vector<std::string> families;
  bool no_families = false;
  bool only_structures = false;
  bool grow = false;
  bool print = false;
  bool broken = false;
  bool as_c = false;
  bool on_gpu = false;
  std::vector<int> blocks = {4, 40, 400};
  std::string fenceline;
  std::vector<std::string> engines = {"auto"};
  std::vector<std::string> models = {"rc11"};
  std::vector<int> jobs = {1};
  std::string herd;
  std::string kernel_model;
  std::string genmc;
  Limits limits;
};

/// One way to run fenceline.
struct Setup {
  std::string engine;
  std::string model;
  int jobs;
};

/// Every combination of the settings. Only C tests have a choice of models.
std::vector<Setup> setups(const Settings& settings, const Work& work) {
  const std::vector<std::string> models = work.model == "rc11" ? settings.models : std::vector{work.model};
  std::vector<Setup> all;
  for (const std::string& engine : settings.engines) {
    for (const std::string& model : models) {
      for (const int jobs : settings.jobs) all.push_back({engine, model, jobs});
    }
  }
  return all;
}

/// "c-ring" or "c-ring:12".
std::pair<const Family&, int> find_family(const std::string& word) {
  const std::size_t colon = word.find(':');
  const auto family = std::ranges::find(families, word.substr(0, colon), &Family::name);
  if (family == families.end())
    throw std::runtime_error(fmt::format("'{}' is not a family; see --help", word));
  const int size = colon == std::string::npos ? family->size : std::atoi(word.c_str() + colon + 1);
  if (size < 2 * family->step || size > 1024) {
    throw std::runtime_error(fmt::format("the size in '{}' must be from {} to 1024", word, 2 * family->step));
  }
  return {*family, size};
}

/// Those that are named, or else all. `auto` also gets each structure at the size that it should reach.
std::vector<std::pair<const Family&, int>> choose_families(const Settings& settings) {
  std::vector<std::pair<const Family&, int>> chosen;
  for (const std::string& word : settings.families) chosen.push_back(find_family(word));
  if (!chosen.empty() || settings.no_families || settings.on_gpu) return chosen;
  const bool wants_targets =
      !settings.grow && !settings.as_c && std::ranges::count(settings.engines, "auto") > 0;
  for (const Family& family : families) {
    if (family.structure != nullptr || !(settings.only_structures || settings.as_c))
      chosen.emplace_back(family, family.size);
    if (family.structure != nullptr && wants_targets)
      chosen.emplace_back(family, family.structure->target_size);
  }
  return chosen;
}

std::string text_of(const Family& family, int size, bool broken, bool as_c) {
  if (!as_c) return family.text(size, broken);
  if (family.structure == nullptr)
    throw std::runtime_error(fmt::format("'{}' has no C program", family.name));
  return family.structure->c_program(size, broken);
}

/// The broken form is there to show that the claim does not always hold, so it is asked only that.
Work family_work(const Family& family, const std::string& file, bool broken) {
  if (family.structure == nullptr) return {{file}, family.is_c() ? "rc11" : "ptx", family.is_c() && !broken};
  if (broken) return {.files = {file}, .model = "rc11", .faults = {"race"}};
  return {.files = {file}, .model = "rc11", .faults = {"race", "assert_fails", "hang"}};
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
  work.wants_states = model != "ptx" && model != "vulkan";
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

std::size_t count_decided(const Work& work, const Run& run) {
  return static_cast<std::size_t>(std::ranges::count_if(run.answers, [&](const Answer& answer) {
    return answer.holds && (answer.states || !work.wants_states);
  }));
}

/// How many times as long as the first run this one took. One that gave up without an answer has no ratio.
std::string ratio(const Work& work, const Run& run, const Run& first, double Measurement::*seconds) {
  if (&run == &first || !first.cost.finished || count_decided(work, first) == 0) return "";
  if (run.cost.finished && count_decided(work, run) == 0) return "";
  return fmt::format("{}{:.2f}", run.cost.finished ? "" : ">", run.cost.*seconds / first.cost.*seconds);
}

class Benchmark {
 public:
  explicit Benchmark(const Settings& settings)
      : settings_(settings), scratch_((fs::temp_directory_path() / "fenceline-bench-XXXXXX").string()) {
    if (mkdtemp(scratch_.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
    fmt::print("{:<28}{:<26}{:>9}{:>7}{:>9}{:>11}{:>11}  {}\n", "work", "checker", "CPU s", "MiB", "wall s",
               "CPU ratio", "wall ratio", "answers");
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
    const Limits limits{patience * settings_.limits.cpu_seconds, settings_.limits.mebibytes};
    const Run ours =
        fenceline(label, work, limits, [&](const Work& asked) { return known_answers(folder, asked); });
    if (work.wants_states) herd(work, limits, ours);
  }

  /// Whether the first setup decided it, both whole and broken.
  bool family(const Family& family, int size) {
    bool decided = true;
    for (const bool broken : {false, true}) {
      const std::string text = text_of(family, size, broken, settings_.as_c);
      const Work work =
          family_work(family, write(settings_.as_c ? "family.c" : "family.litmus", text), broken);
      const std::string label = fmt::format("{} {}{}", family.name, size, broken ? " broken" : "");
      const Run ours = fenceline(label, work, settings_.limits, [&](const Work&) { return claim(broken); });
      if (work.wants_states) herd(work, settings_.limits, ours);
      if (family.structure != nullptr) genmc(family, size, broken, ours);
      decided = decided && ours.cost.finished && count_decided(work, ours) == 1;
    }
    return decided;
  }

  void launches() {
    all_right_ =
        measure_launches(settings_.fenceline, scratch_, settings_.blocks, settings_.limits) && all_right_;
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
  static std::vector<Answer> claim(bool broken) { return {{.holds = !broken}}; }

  [[nodiscard]] std::string write(const std::string& name, const std::string& text) const {
    std::string file = scratch_ + '/' + name;
    std::ofstream(file) << text;
    return file;
  }

  /// Prints a line for each setup. Returns the first run, with which the other lines are compared.
  Run fenceline(const std::string& label, Work work, const Limits& limits,
                const std::function<std::vector<Answer>(const Work&)>& truth) {
    const std::vector<Setup> all = setups(settings_, work);
    std::vector<Run> runs;
    for (const auto& [engine, model, jobs] : all) {
      work.model = model;
      const Run& run = runs.emplace_back(run_fenceline(settings_.fenceline, engine, jobs, work, limits));
      const std::string checker =
          all.size() == 1 ? "fenceline" : fmt::format("{} {} -j{}", engine, model, jobs);
      line(runs.size() == 1 ? label : "", checker, work, run, runs.front(),
           disagreements(run.answers, truth(work)), "WRONG");
    }
    return runs.front();
  }

  void herd(const Work& work, const Limits& limits, const Run& ours) {
    if (settings_.herd.empty() || (work.model == "linux" && settings_.kernel_model.empty())) return;
    const Run theirs = run_herd(settings_.herd, settings_.kernel_model, work, limits);
    line("", "herd7", work, theirs, ours, disagreements(ours.answers, theirs.answers), "DISAGREE");
  }

  void genmc(const Family& family, int size, bool broken, const Run& ours) {
    if (settings_.genmc.empty()) return;
    const Structure& structure = *family.structure;
    const Work work = family_work(family, write("family.c", structure.c_program(size, broken)), broken);
    const Run theirs = run_genmc(settings_.genmc, work, structure.has_unordered_writes, settings_.limits);
    line("", "GenMC", work, theirs, ours, disagreements(theirs.answers, claim(broken)), "WRONG");
  }

  void line(const std::string& label, std::string_view checker, const Work& work, const Run& run,
            const Run& first, std::size_t wrong, std::string_view fault) {
    std::string answers = fmt::format("{} of {} decided", count_decided(work, run), work.files.size());
    if (!run.cost.finished) answers += ", past the limits";
    if (wrong > 0) answers += fmt::format(", {} {}", wrong, fault);
    fmt::print("{:<28}{:<26}{:>9.3f}{:>7.0f}{:>9.3f}{:>11}{:>11}  {}\n", label, checker, run.cost.cpu_seconds,
               run.cost.peak_mebibytes, run.cost.wall_seconds,
               ratio(work, run, first, &Measurement::cpu_seconds),
               ratio(work, run, first, &Measurement::wall_seconds), answers);
    std::fflush(stdout);
    all_right_ = all_right_ && wrong == 0;
  }

  const Settings& settings_;
  std::string scratch_;
  bool all_right_ = true;
};

int run(const Settings& settings) {
  if (!settings.herd.empty() && settings.models.front() != "rc11") {
    throw std::runtime_error("herd7 is compared with the first --model, which must be rc11");
  }
  const auto chosen = choose_families(settings);
  if (settings.print) {
    for (const auto& [family, size] : chosen)
      fmt::print("{}", text_of(family, size, settings.broken, settings.as_c));
    return 0;
  }
  Benchmark benchmark(settings);
  if (settings.on_gpu) benchmark.launches();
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
  app.footer(names +
             "\nEach combination of --engine, --model and -j gets a line. A ratio is to the first of them."
             "\n'tools/bench --kernels' runs Google Benchmark on the relation kernels.");
  app.add_option("suite", settings.suites, "Folders of tests in one language")->check(CLI::ExistingDirectory);
  auto* family = app.add_option("--family", settings.families, "NAME or NAME:SIZE (default: all)")
                     ->allow_extra_args(false);
  auto* none = app.add_flag("--no-families", settings.no_families, "Only the suites")->excludes(family);
  app.add_flag("--structures", settings.only_structures, "Only the families that GenMC can run")
      ->excludes(family, none);
  app.add_flag("--grow", settings.grow, "Find the largest size of each family that is decided");
  auto* print =
      app.add_flag("--print", settings.print, "Print the family's test, and measure nothing")->needs(family);
  app.add_flag("--broken", settings.broken, "Print the form whose claim fails")->needs(print);
  app.add_flag("--c", settings.as_c, "Take a structure as the C program that GenMC gets");
  app.add_option("--fenceline", settings.fenceline, "The path of the command to measure");
  const auto add_list = [&](const std::string& name, auto& values, const std::string& help) {
    return app.add_option(name, values, help)->delimiter(',')->allow_extra_args(false);
  };
  auto* gpu =
      app.add_flag("--gpu", settings.on_gpu, "CUDA kernels that have only barriers, at growing launches");
  add_list("--blocks", settings.blocks, "Their numbers of blocks (default 4,40,400)")
      ->check(CLI::Range(1, 16384))
      ->needs(gpu);
  add_list("--engine", settings.engines, "Its engines, such as auto,z3 (default auto)")
      ->check(CLI::IsMember({"auto", "z3", "direct", "explore"}));
  add_list("--model", settings.models, "Its models for C tests (default rc11)")
      ->check(CLI::IsMember({"rc11", "cpp20", "cpp20-strict"}));
  add_list("-j,--jobs", settings.jobs, "Its numbers of threads (default 1)")->check(CLI::Range(1, 1024));
  app.add_option("--herd", settings.herd, "The path of herd7, to run beside it on all but GPU tests");
  app.add_option("--kernel-model", settings.kernel_model,
                 "Linux's tools/memory-model, which herd7 needs for the kernel's tests")
      ->check(CLI::ExistingDirectory);
  app.add_option("--genmc", settings.genmc, "The path of GenMC, to run beside it on the structures");
  app.add_option("--seconds", settings.limits.cpu_seconds, "The limit of CPU time for a family (default 30)")
      ->check(CLI::Range(1, 100'000));
}

}  // namespace
}  // namespace fenceline::bench

int main(int count, char** words) {
  CLI::App app("Measures fenceline's time and peak memory, and checks its answers.", "tools/bench");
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
