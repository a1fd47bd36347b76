#include "random/machine_code.hpp"

#include <fmt/format.h>

#include <array>

namespace fenceline::random {
namespace {

using enum Instruction::Kind;
using Body = std::vector<Instruction>;

constexpr int x = 0;
constexpr int y = 1;

/// It goes round for as long as `y` has some value, and does one thing to `x` each time.
void add_retry_loop(Body& body, Dice& dice, int style) {
  const int top = static_cast<int>(body.size());
  const int value = dice.below(2);
  if (style == 0) {
    body.insert(body.end(), {{Store, x, dice.below(2)}, {Load, y, 0, value, top}});
  } else if (style == 1) {
    body.insert(body.end(), {{Add, x, 1}, {Load, y}, {Add, x, -1, value, top}});
  } else if (style == 2) {
    body.insert(body.end(), {{FetchAdd, x, 1}, {Add, x, -1, value + dice.below(2), top}});
  } else {
    body.insert(body.end(), {{Exchange, x, 1, 1, top}, {Load, y}, {Store, x, 0, value, top}});
  }
}

void add_onlooker(Body& body, Dice& dice) {
  const int at = static_cast<int>(body.size());
  const int kind = dice.below(6);
  if (kind < 2) body.push_back({Store, y, kind});
  if (kind == 2) body.push_back({Store, x, dice.below(2)});
  // It waits, goes back to its start, or gives up.
  if (kind > 2) body.push_back({Load, x, 0, dice.below(2), kind == 3 ? at : kind == 4 ? 0 : at + 2});
  if (kind == 5) body.push_back({Store, y, 1});
}

}  // namespace

MachineCode random_jumps(Dice& dice) {
  MachineCode code(dice.one_in(4) ? 3 : 2);
  for (Body& body : code) {
    const int size = 1 + dice.below(5 - code.size());
    for (int at = 0; at < size; ++at) {
      constexpr std::array kinds = {Load,  Load,     Load,     Store,           Store,
                                    Store, Exchange, Exchange, CompareExchange, Toggle};
      const Instruction::Kind kind = kinds.at(dice.below(kinds.size()));
      const bool jumps = kind != Store && !dice.one_in(4);
      body.push_back(
          {kind, dice.below(2), dice.below(2), dice.below(2), jumps ? dice.below(size + 1) : at + 1});
    }
  }
  return code;
}

MachineCode random_retries(Dice& dice) {
  MachineCode code(dice.one_in(3) ? 3 : 2);
  const int style = dice.below(4);
  for (Body& body : code) {
    const bool retries = &body == code.data() || (&body != &code.back() && dice.one_in(2));
    if (retries) add_retry_loop(body, dice, style);
    for (int left = retries ? dice.below(2) : 1 + dice.below(4); left > 0; --left) add_onlooker(body, dice);
  }
  return code;
}

MachineCode random_sleepers(Dice& dice) {
  MachineCode code(3);
  for (Body& body : code) {
    const bool only_notifies = &body == &code.back();
    for (int left = 1 + dice.below(3); left > 0; --left) {
      const int location = dice.one_in(5) ? y : x;
      if (!only_notifies && (body.empty() || dice.one_in(4))) {
        body.push_back({Wait, location, dice.one_in(3) ? 1 : 0});
      } else {
        body.insert(body.end(), {{Store, location, dice.one_in(6) ? 0 : 1 + dice.below(2)},
                                 {dice.one_in(4) ? NotifyAll : NotifyOne, location}});
      }
    }
  }
  return code;
}

std::string text_of(const MachineCode& code) {
  constexpr std::array forms = {"r = {0};",
                                "r = {0}.exchange({1});",
                                "r = 1 - {1}; {0}.compare_exchange_strong(r, {1});",
                                "r = {0}.fetch_xor(1);",
                                "r = {0}.fetch_add({1});",
                                "{0} += {1};",
                                "{0} = {1};",
                                "{0}.wait({1});",
                                "{0}.notify_one();",
                                "{0}.notify_all();"};
  std::string text = "C++ machine\n{ std::atomic<int> x, y; }\n";
  std::string observed;
  for (std::size_t id = 0; id < code.size(); ++id) {
    text += fmt::format("P{} {{\n  int r = 0;\n", id);
    for (std::size_t at = 0; at < code[id].size(); ++at) {
      const Instruction& step = code[id][at];
      const std::string access = fmt::format(fmt::runtime(forms.at(static_cast<std::size_t>(step.kind))),
                                             "xy"[step.location], step.value);
      const std::string jump =
          step.tested < 0 ? "" : fmt::format(" if (r == {}) goto L{};", step.tested, step.target);
      text += fmt::format("  L{}: {}{}\n", at, access, jump);
    }
    text += fmt::format("  L{}:;\n}}\n", code[id].size());
    observed += fmt::format("{}:r; ", id);
  }
  return text + "locations [" + observed + "x; y]\n";
}

}  // namespace fenceline::random
