#include <fmt/format.h>

#include "random/generate.hpp"

namespace fenceline::random {
namespace {

class ModelGenerator {
 public:
  ModelGenerator(Dice& dice, Language language) : dice_(dice), language_(language) {}

  std::vector<std::string> lines() {
    const std::string vocabulary = language_ == Language::Ptx      ? "PTX"
                                   : language_ == Language::Vulkan ? "Vulkan"
                                                                   : "C";
    std::vector<std::string> result = {fmt::format("(* fenceline: vocabulary {} *)", vocabulary),
                                       "let Own = " + own_set()};
    if (vocabulary == "C" && dice_.one_in(3)) result.emplace_back("(* fenceline: dialect herd7 *)");
    const std::string base = relation(2);
    const std::string step = relation(1);
    result.push_back(dice_.one_in(2)
                         ? fmt::format("let rec named = {} | (named; {})", base, step)
                         : fmt::format("let rec named = {} | (other; named) and other = {} | named & {}",
                                       base, step, relation(1)));
    has_name_ = true;
    if (!dice_.one_in(3)) result.emplace_back("acyclic po-loc | rf | co | fr");
    if (dice_.one_in(2)) result.emplace_back("acyclic po | rf");
    if (dice_.one_in(2)) result.emplace_back("empty rmw & (fr; co)");
    for (int left = 1 + dice_.below(2); left > 0; --left) result.push_back(test());
    result.push_back("flag " + dice_.pick({"~", "~", ""}) + "empty ");
    result.back() += relation(3) + " as raised";
    return result;
  }

 private:
  std::string own_set() {
    if (language_ == Language::Ptx) return dice_.pick({"WEAK", "CTA", "GEN & ACQ"});
    if (language_ == Language::Vulkan) return dice_.pick({"ATOM", "NONPRIV", "SC0"});
    return dice_.pick({"A", "NA", "A & SC"});
  }

  std::string own_relation() {
    if (language_ == Language::Ptx) return dice_.pick({"sr", "scta", "vloc", "sync_fence"});
    if (language_ == Language::Vulkan) return dice_.pick({"ssg", "swg", "vloc"});
    return "po-loc";
  }

  std::string test() {
    const std::string kind =
        dice_.pick({"acyclic", "acyclic", "irreflexive", "irreflexive", "empty", "~empty"});
    const std::string first = relation(2);
    return fmt::format("{} {} {} {}", kind, first,
                       kind == "acyclic" ? "|"
                       : kind == "empty" ? "&"
                                         : ";",
                       relation(2));
  }

  std::string set(int depth) {
    if (depth > 0 && dice_.one_in(3)) {
      const std::string end = dice_.pick({"domain", "range"});
      return fmt::format("{}({})", end, relation(depth - 1));
    }
    return dice_.pick({"R", "W", "M", "F", "IW", "FW", "RMW", "ACQ", "REL", "Own", "(~Own)", "_"});
  }

  std::string relation(int depth) {
    if (depth == 0 || dice_.one_in(5)) {
      return dice_.pick({"po",
                         "po",
                         "rf",
                         "rf",
                         "co",
                         "co",
                         "fr",
                         "fr",
                         "rfe",
                         "loc",
                         "ext",
                         "rmw",
                         "data",
                         "ctrl",
                         "addr",
                         "sdep",
                         "syncbar",
                         own_relation(),
                         has_name_ ? "named" : "po",
                         has_name_ ? "named" : "rf"});
    }
    const std::string left = relation(depth - 1);
    switch (dice_.below(9)) {
      case 3:
        return fmt::format("singlestep({})", left);
      case 0:
        return fmt::format("({}{})", left, dice_.pick({"+", "+", "*", "?", "^-1"}));
      case 1:
        return fmt::format("([{}]; {})", set(depth - 1), left);
      case 2: {
        const std::string from = set(depth - 1);
        return fmt::format("({} & ({} * {}))", left, from, set(0));
      }
      default: {
        const std::string op = dice_.pick({"|", "|", ";", ";", "&", "\\", "& ~"});
        return fmt::format("({} {} {})", left, op, relation(depth - 1));
      }
    }
  }

  Dice& dice_;
  Language language_;
  bool has_name_ = false;
};

}  // namespace

std::vector<std::string> random_model(Dice& dice, Language language) {
  return ModelGenerator(dice, language).lines();
}

}  // namespace fenceline::random
