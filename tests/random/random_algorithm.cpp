// Programs with the things that the explorer's reductions are about, and models that it can check step by
// step.

#include <fmt/format.h>

#include "random/generate.hpp"

namespace fenceline::random {
namespace {

/// Draws are made from left to right, whatever order the compiler evaluates arguments in.
class Template {
 public:
  Template(Dice& dice, bool is_relaxed) : dice_(dice), is_relaxed_(is_relaxed) {}

  /// `@` is an atomic, and `$` the same one again. `#` is a constant, `%` a register, and `?` either. `<`,
  /// `>` and
  /// `^` after a `~` are the order of a load, a store and an update. `~!` is any simple statement.
  std::string fill(std::string_view pattern) {
    std::string text;
    std::string place;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      const char next = pattern[at];
      if (next == '@') place = dice_.pick({"x", "x", "y", "y", "z"});
      text += next == '@' || next == '$' ? place
              : next == '#'              ? dice_.pick({"0", "1", "1", "2"})
              : next == '%'              ? dice_.pick({"r0", "r1"})
              : next == '?'              ? dice_.pick({"1", "1", "2", "r0", "r1"})
              : next != '~'              ? std::string(1, next)
              : pattern[++at] == '!'     ? simple()
                                         : order(pattern[at]);
    }
    return text;
  }

  std::string simple() {
    return fill(dice_.pick({"% = @.load(~<);", "% = @.load(~<);", "% = @.load(~<);", "@.store(?, ~>);",
                            "@.store(?, ~>);", "@.store(?, ~>);", "% = @.exchange(?, ~^);",
                            "% = @.fetch_add(1, ~^);", "{ r0 = #; @.compare_exchange_strong(r0, ?, ~^); }",
                            "{ r1 = #; @.compare_exchange_weak(r1, ?, ~^); }",
                            "std::atomic_thread_fence(~^);", "d = ?;", "% = d;", "c.fetch_add(1, ~^);"}));
  }

  std::string compound() {
    return fill(dice_.pick({"if (% == #) ~!", "if (% == #) ~! else ~!",
                            "if (% == #) @.store(1, ~>); else $.store(1, ~>);", "assert(% != #);",
                            "% = d + e;", "% = @.load(~<) + d;", "e = d + (r0 = @.load(~<));",
                            "for (int i = 0; i < 2; i++) ~!", "c.fetch_sub(?, ~^);", "c.fetch_or(2, ~^);",
                            "% = c.load(~<);", "if (@.load(~<) == #) ~!"}));
  }

  std::string loop() {
    return fill(dice_.pick({
        "while (@.load(~<) == #);",
        "while (@.load(~<) != #);",
        "while (@.load(~<) == # && @.load(~<) == #);",
        "while (@.load(~<) == 0) { if (d == 1) break; }",
        "do { r0 = @.load(~<); assert(r0 != 2 || @.load(~<) != 0); } while (r0 != 1);",
        "while (z.exchange(1, ~^)); d = d + 1; z.store(0, ~>);",
        "while (z.exchange(1, ~^)); z.store(0, ~>); while (y.exchange(1, ~^)); y.store(0, ~>);",
        "for (int v = 0; !z.compare_exchange_weak(v, 1, ~^); v = 0); ~! z.store(0, ~>);",
        "for (;;) { int v = @.load(~<); if ($.compare_exchange_strong(v, v + 1, ~^)) break; }",
        "for (;;) { int v = @.load(~<); if ($.compare_exchange_weak(v, 1 - v, ~^)) { r0 = v; break; } }",
        "for (;;) { int v = @.load(~<); if ($.compare_exchange_strong(v, ?, ~^)) break; if (v == 2) break; }",
        "for (int v = 0; v = x.load(~<), y.load(~<) == # || !x.compare_exchange_strong(v, v + 1, ~^););",
        "for (;;) { int v = x.load(~<); y.store(v, ~>); if (x.compare_exchange_weak(v, v + 1, ~^)) break; }",
        "for (int v = @.load(~<); !$.compare_exchange_weak(v, v + 1, ~^););",
        "while (x.load(~<) == 0) @.store(#, ~>);",
        "for (;;) { y.fetch_add(1, ~^); if (x.load(~<) != #) break; y.fetch_sub(1, ~^); }",
        "for (bool done = false; !done;) { while (z.exchange(1, ~^)); done = d != 0; z.store(0, ~>); }",
        "while (@.load(~<) == 0) c.fetch_add(1, ~^);",
        "@.store(1, ~>); while (@.load(~<) == 0);",
        "@.wait(#, ~<);",
        "@.store(?, ~>); $.notify_all();",
    }));
  }

 private:
  std::string order(char kind) {
    if (dice_.one_in(is_relaxed_ ? 12 : 5)) return "std::memory_order_seq_cst";
    if (is_relaxed_ ? !dice_.one_in(4) : dice_.one_in(3)) return "std::memory_order_relaxed";
    if (kind != '^') return kind == '<' ? "std::memory_order_acquire" : "std::memory_order_release";
    return "std::memory_order_" + dice_.pick({"acquire", "release", "acq_rel"});
  }

  Dice& dice_;
  bool is_relaxed_;
};

std::string path(Dice& dice, int depth) {
  if (depth == 0 || dice.one_in(5))
    return dice.pick({"po", "po", "rf", "rf", "rfe", "co", "fr", "fre", "coe", "po-loc", "rmw", "hb",
                      "(po \\ loc)", "(rf | co | fr)"});
  const std::string left = path(dice, depth - 1);
  const std::string set = dice.pick({"R", "W", "F", "A", "SC", "ACQ | SC", "REL | SC", "RMW", "M \\ RLX"});
  switch (dice.below(8)) {
    case 0:
      return fmt::format("({})+", left);
    case 1:
      return fmt::format("([{}]; {})", set, left);
    case 2:
      return fmt::format("({}; [{}])", left, set);
    case 3:
      return fmt::format("({} {})", left,
                         dice.pick({"& loc", "& ext", "\\ (W * R)", "\\ rmw", "\\ rf", "& hb"}));
    default:
      const std::string joint = dice.pick({" | ", " | ", "; ", "?; "});
      return fmt::format("({}{}{})", left, joint, path(dice, depth - 1));
  }
}

}  // namespace

Sketch random_algorithm(Dice& dice) {
  Template writer(dice, dice.one_in(2));
  Sketch sketch{.declarations = "std::atomic<int> x, y, z, c; int d, e;", .observed = {"x", "y"}};
  const int threads = 2 + static_cast<int>(dice.one_in(3));
  int loops_left = dice.one_in(3) ? 0 : 2;
  for (int id = 0; id < threads; ++id) {
    if (id > 0 && dice.one_in(4)) {
      sketch.threads.push_back(sketch.threads.back());
      continue;
    }
    Sketch::Thread& thread = sketch.threads.emplace_back();
    for (int left = 1 + dice.below(6 - threads); left > 0; --left) {
      const bool loops = loops_left > 0 && dice.one_in(3);
      loops_left -= static_cast<int>(loops);
      thread.statements.push_back({loops            ? writer.loop()
                                   : dice.one_in(4) ? writer.compound()
                                                    : writer.simple()});
    }
  }
  if (dice.one_in(2)) sketch.observed.insert(sketch.observed.end(), {"c", "d"});
  for (int id = dice.one_in(2) ? 2 * threads : 0; id < 2 * threads; ++id)
    sketch.observed.push_back(fmt::format("{}:r{}", id / 2, id % 2));
  sketch.condition = writer.fill(
      dice.pick({"exists (x == # /\\ y == #)", "forall (x == #)", "filter (y == #) exists (x == #)"}));
  return sketch;
}

Sketch random_load_buffering(Dice& dice) {
  Template writer(dice, true);
  Sketch sketch{.declarations = "std::atomic<int> x, y, z, c; int d, e;",
                .observed = {"x", "y", "0:r0", "0:r1", "1:r0", "1:r1"},
                .condition = "exists (0:r0 == 1 /\\ 1:r0 == 1)"};
  for (const auto& [from, to] : {std::pair("x", "y"), {"y", "x"}}) {
    Sketch::Thread& thread = sketch.threads.emplace_back();
    const std::string read =
        dice.pick({"load(~<)", "load(~<)", "load(~<)", "exchange(2, ~^)", "fetch_add(1, ~^)"});
    thread.statements.push_back({writer.fill(fmt::format("r0 = {}.{};", from, read))});
    for (int left = dice.below(3); left > 0; --left)
      thread.statements.push_back({dice.one_in(8)   ? writer.loop()
                                   : dice.one_in(2) ? writer.compound()
                                                    : writer.simple()});
    const std::string guard = dice.pick({"", "", "if (% == #) "});
    const std::string write =
        dice.pick({"store(?, ~>)", "store(?, ~>)", "store(r1 + 1, ~>)", "fetch_add(1, ~^)"});
    thread.statements.push_back({writer.fill(fmt::format("{}{}.{};", guard, to, write))});
  }
  return sketch;
}

std::vector<std::string> random_path_model(Dice& dice) {
  std::vector<std::string> lines = {
      "(* fenceline: vocabulary C *)", "include \"c-common.cat\"",
      "let sw = " +
          dice.pick({"synchronization(through-updates)", "rf", "[A]; rfe; [A]", "[REL | SC]; rf", "0"}),
      dice.pick({"let hb = (po | sw)+", "let hb = (po | sw)+", "let rec hb = po | sw | (hb; hb)"}),
      dice.pick(
          {"acyclic po | rf", "acyclic po | rf", "acyclic sdep | rf", "acyclic addr | data | ctrl | rf"})};
  if (!dice.one_in(8)) lines.push_back(dice.pick({"irreflexive hb; eco?", "acyclic po-loc | rf | co | fr"}));
  if (!dice.one_in(8)) lines.emplace_back("empty interrupted");
  for (int left = dice.below(3); left > 0; --left) {
    const std::string first = path(dice, 2);
    const bool is_acyclic = dice.one_in(2);
    lines.push_back(fmt::format("{} {} {} {}", is_acyclic ? "acyclic" : "irreflexive", first,
                                is_acyclic ? "|" : ";", path(dice, 2)));
  }
  lines.emplace_back("undefined_unless empty unprotected \\ (hb | hb^-1) as race");
  lines.emplace_back("let ordered = c-ordered");
  return lines;
}

}  // namespace fenceline::random
