#include "compile/random_c.hpp"

#include <fmt/format.h>

#include <random>
#include <vector>

namespace fenceline::compile {
namespace {

class Writer {
 public:
  explicit Writer(unsigned long seed) : random_(seed) {}

  std::string program() {
    constexpr int functions = 60;
    std::string text = R"(#include "digest.h"
typedef unsigned long word;
union Bytes { word whole; int halves[2]; short quarters[4]; unsigned char bytes[8]; };
struct Pair { int first; word second; };
static int fuel;
static word global;
)";
    std::string calls;
    for (; function_ < functions; ++function_) {
      text += function();
      calls += fmt::format("  fuel = 60; mix(f{}({}, opaque({}), &global)); compare();\n", function_,
                           below(4), random_());
    }
    return text + "int main(void) {\n" + calls + "}\n";
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  std::string any_of(const std::vector<std::string>& choices) {
    return choices[below(static_cast<int>(choices.size()))];
  }

  std::string variable() {
    return any_of({"a", "a", "b", "b", "c", "d", "flag", "*p", "*p", "u.whole", "u.halves[1]",
                   "u.quarters[1]", "u.bytes[5]", "s.first", "s.second", "t.first", "global"});
  }

  std::string expression(int depth) {
    if (depth == 0 || below(4) == 0)
      return below(4) == 0 ? any_of({"0", "1", "2", "-1", "255", "(1UL << 40)"}) : variable();
    const std::string a = expression(depth - 1);
    const std::string b = expression(depth - 1);
    switch (below(7)) {
      case 0:
        return fmt::format("({} ? {} : {})", expression(depth - 1), a, b);
      case 1:
        return fmt::format("({}({}))", any_of({"!", "~", "(char)", "(unsigned short)", "(int)", "(_Bool)"}),
                           a);
      case 2:
        return fmt::format("({} {} ({} & 31))", a, any_of({"<<", ">>"}), b);
      default:
        return fmt::format("({} {} {})", a,
                           any_of({"+", "+", "-", "*", "&", "|", "^", "==", "!=", "<", ">=", "&&", "||"}), b);
    }
  }

  std::string statements(int count, int depth, bool is_in_loop) {
    std::string text;
    while (count-- > 0) text += statement(depth, is_in_loop) + '\n';
    return text;
  }

  std::string compound(int depth, bool is_in_loop) {
    const auto inner = [&](bool loops) { return statements(1 + below(3), depth - 1, loops); };
    const std::string test = expression(2);
    const int kind = below(5);
    const std::string first = inner(is_in_loop || kind < 2);
    switch (kind) {
      case 0:
        return fmt::format("while (fuel-- > 0 && {}) {{ {} }}", test, first);
      case 1:
        return fmt::format("do {{ {} }} while (fuel-- > 0 && {});", first, test);
      case 2:
        return fmt::format("switch ({} & 3) {{ case 0: {} case 2: {} break; default: mix(a); }}", test, first,
                           inner(is_in_loop));
      default:
        return fmt::format("if ({}) {{ {} }} else {{ {} }}", test, first, inner(is_in_loop));
    }
  }

  std::string statement(int depth, bool is_in_loop) {
    const int kind = below(depth > 0 ? 16 : 11);
    if (kind >= 11) return compound(depth, is_in_loop);
    const std::string target = variable();
    const std::string value = expression(2);
    if (kind == 0 && function_ > 0) {
      const int callee = below(function_);
      const int flag = below(3);
      return fmt::format("if (fuel-- > 0) {{ word r = f{}({}, {}, {}); {} = r; }}", callee, flag, value,
                         any_of({"&b", "p", "&s.second", "&u.whole"}), target);
    }
    if (kind == 1)
      return any_of({"s = t;", "t = s;", "{ word kept = a; a = b; b = kept; }", "p = &b;", "a = c++;"});
    if (kind == 2) return fmt::format("mix({});", value);
    if (kind == 3 && is_in_loop) return fmt::format("if ({}) {};", value, any_of({"break", "continue"}));
    if (kind == 4) return fmt::format("if ({}) {{ word r = {}; return r; }}", expression(1), value);
    if (kind == 5) return fmt::format("l{}: ;", labels_++);
    if (kind == 6) return fmt::format("if (fuel-- > 0 && {}) goto l{};", value, below(labels_ + 1));
    return fmt::format("{} {} {};", target, any_of({"=", "=", "+=", "^="}), value);
  }

  std::string function() {
    labels_ = 0;
    const bool is_small = below(2) == 0;
    const std::string body = statements(is_small ? 2 : 8, is_small ? 1 : 3, false);
    return fmt::format(R"(static word f{}(int flag, word a, word* p) {{
word b = a * 3; int c = 5; unsigned char d = a; union Bytes u = {{a}}; struct Pair s = {{1, a}}, t = {{2, 3}};
{}l{}: return {};
}}
)",
                       function_, body, labels_,
                       is_small ? expression(2) : "a + b + c + d + u.whole + s.first + t.second");
  }

  std::mt19937_64 random_;
  int function_ = 0;
  int labels_ = 0;
};

}  // namespace

std::string random_c_program(unsigned long seed) { return Writer(seed).program(); }

}  // namespace fenceline::compile
