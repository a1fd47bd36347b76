#pragma once

#include <fenceline/compare.hpp>
#include <fenceline/explain.hpp>

#include <string>

/// Results and explanations made by hand, so that the reports are tested apart from the engines.
namespace fenceline::samples {

/// Text that is markup, a formula, an escape sequence or not UTF-8 in one format or another.
inline const std::string hostile = "=1+<script>alert(\"x\")</script>,'|\\N\x1b[2J\xff&";

inline Witness message_passing() {
  using Kind = Witness::Kind;
  return {{{"P0"}, {"P1"}},
          {{Kind::Write, {}, "x", "0"},
           {Kind::Write, 0, "x", "1", "", 4, 3, "*x = 1"},
           {Kind::Write, 0, "y", "1", "release", 5, 3, "atomic_store_explicit(y, 1, memory_order_release)"},
           {Kind::Read, 1, "y", "1", "acquire", 8, 12, "atomic_load_explicit(y, memory_order_acquire)"},
           {Kind::Read, 1, "x", "0", "", 9, 12, "*x", {12}, true}},
          {{"po", 1, 2},
           {"po", 3, 4},
           {"rf", 2, 3},
           {"sw", 2, 3},
           {"rf", 0, 4},
           {"co", 0, 1},
           {"fr", 4, 1, true}},
          {{"1:r0", "1"}, {"x", "1"}}};
}

inline Result result() {
  return {.file = "mp.litmus",
          .test = "MP",
          .model = "cpp20",
          .condition = "exists (1:r0=1)",
          .quantifier = Quantifier::Exists,
          .holds = Verdict::Yes,
          .flags = {{"race", Verdict::No}},
          .undefined_flags = {"race"},
          .hang = Verdict::No,
          .states_asked = true,
          .variables = {{"1:r0", true}, {"x"}},
          .states = {{0, 1}, {1, 1}},
          .satisfies = {false, true},
          .states_complete = true};
}

inline Explanation forbidden() {
  const Step happens_before{
      "hb", 1, 4, "happens before", {{"po", 1, 2, "program order"}, {"sw", 2, 3, "synchronises"}}};
  return {.result = result(),
          .outcome = "1:r0=1",
          .allowed = Verdict::No,
          .reasons = {{"coherence",
                       "cpp20.cat",
                       40,
                       "irreflexive hb ; eco",
                       {happens_before, {"fr", 4, 1, "reads before"}},
                       message_passing()}}};
}

/// A strong model forbids the second state, and a weak one allows it.
inline Comparison comparison() {
  Result strong = result();
  strong.holds = Verdict::No;
  strong.states.pop_back();
  strong.satisfies.pop_back();
  Result weak = result();
  weak.notes = {"a fence was weakened"};
  return {"mp.litmus",
          "MP",
          {{"strong", strong}, {"weak", weak}, {"other", {}, Error("it has no proxies"), true}},
          {{"1:r0=0 x=1", false, {Verdict::Yes, Verdict::Yes, Verdict::Unknown}},
           {"1:r0=1 x=1", true, {Verdict::No, Verdict::Yes, Verdict::Unknown}}}};
}

}  // namespace fenceline::samples
