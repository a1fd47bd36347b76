// The cat parser and the evaluator, through what a model says of one execution.

#include <gmock/gmock.h>
#include <fenceline/fenceline.hpp>

#include <set>

namespace fenceline {
namespace {

/// The pairs of `r` after `definitions`, in the one execution of a test whose events are named by their
/// lines.
std::string pairs_of(const std::string& definitions, const ModelOptions& options = {}) {
  const auto test = fenceline::Test::parse(R"(C t
    {} P0(atomic_int* x, atomic_int* y) {
      atomic_store_explicit(x, 1, memory_order_relaxed);
      atomic_thread_fence(memory_order_release);
      atomic_store_explicit(y, 1, memory_order_relaxed);
    } P1(atomic_int* x, atomic_int* y) {
      int r0 = atomic_load_explicit(y, memory_order_acquire);
      int r1 = *x;
    } filter (1:r0=1 /\ 1:r1=0))");
  std::set<std::string> pairs;
  for_each_execution(test, Model::parse(definitions, options), [&](const ExecutionView& view) {
    const auto name = [&](std::size_t id) {
      const Witness::Event& event = view.witness().events[id];
      return event.thread ? std::to_string(event.line) : event.location;
    };
    for (const auto& [from, to] : view.relation("r")) pairs.insert(name(from) + name(to));
    return true;
  });
  std::string text;
  for (const std::string& pair : pairs) text += (text.empty() ? "" : " ") + pair;
  return text;
}

using Table = std::vector<std::pair<std::string, std::string>>;

TEST(Cat, Operators) {
  for (const auto& [expression, pairs] : Table{
           {"po", "34 35 45 78"},
           {"rf", "57 x8"},
           {"co", "x3 y5"},
           {"fr", "83"},
           {"rf^-1", "75 8x"},
           {"fr ^ -1 | emptyset", "38"},
           {"po; rf", "37 47"},
           {"po \\ (po; po)", "34 45 78"},
           {"[W]; po & (_ * W) | fr", "35 83"},
           {"fr | po; rf", "37 47 83"},
           {"(fr | rf)+", "57 83 x3 x8"},
           {"[R]; fr?", "77 83 88"},
           {"[IW]; (rf | fr)*", "x3 x8 xx yy"},
           {"(R * R) & ~po", "77 87 88"},
           {"[~(M | IW)]", "44"},
           {"[domain(rf)] | [range(fr)]", "33 55 xx"},
           {"fencerel(REL)", "35"},
           {"[NA & R] | [ACQ]", "77 88"},
           {"[FW]\nacyclic co", "33 55"},
           {"po & 0", ""},
       }) {
    EXPECT_EQ(pairs_of("let r = " + expression), pairs) << expression;
  }
}

TEST(Cat, Definitions) {
  for (const auto& [text, pairs] : Table{
           {"let r = let a = rf in let a = a; po in a", "58"},
           {"let a = fr\nlet a = rf and r = a", "83"},
           {"let join(a, b) = a; b\nlet r = join(rf, fr)", "x3"},
           {"let rec a = b and b = c and c = M\nlet r = ~a", "44"},
           {"let twice f = fun a -> f(f(a))\nlet back(a) = a^-1\nlet r = twice back fr", "83"},
           {"let rec r = fr | rf; r | r; po", "83 84 85 x3 x4 x5"},
           {"let rec r = fr | s; fr and s = rf | r; po", "83 x3"},
           {"let r = try unknown with fr", "83"},
           {"let r = if \"absent\" then rf else fr", "83"},
           {"\"A title\"\n(* a (* nested *) comment *) // another\ninclude \"cos.cat\"\nlet r = fr\nshow r",
            "83"},
       }) {
    EXPECT_EQ(pairs_of(text), pairs) << text;
  }
  EXPECT_EQ(pairs_of("let r = if \"on\" then co else fr", {.variants = {"on"}}), "x3 y5");
}

TEST(Cat, TagsAndSetsOfValues) {
  const std::string join = "let rec join s = match s with || {} -> 0 || a ++ rest -> a | join rest end\n";
  for (const auto& [text, pairs] : Table{
           {"let a = fr in let r = a", "83"},
           {"let (a, r) = (rf, fr)", "83"},
           {"let a, b = (po, (rf, fr)) let _, r = b", "83"},
           {"let f(_, a) = [_]; a let r = f(po, fr)", "83"},
           {join + "let r = join({fr, co})", "83 x3 y5"},
           {join + "let r = join(fr ++ rf ++ {})", "57 83 x8"},
           {join + "let r = join(map (fun a -> a^-1) ({fr} | {co}))", "38 3x 5y"},
           {join + "let r = join(cross({{fr, 0}, {co}}))", "83 x3 y5"},
           {"enum E = 'a || 'b let f t = match t with || 'a -> rf || _ -> fr end let r = f 'b", "83"},
           {"enum E = 'a || 'b match 'b with 'a -> let r = rf || 'b -> let r = fr end", "83"},
           {"enum E = 'acq || 'rel instructions R[{'acq}] let r = [tag2events('rel)]", "44"},
           {"enum E = 'a || 'b let r = if 'a in E \\ {'a} then rf else fr", "83"},
           {"enum E = 'a || 'b let r = if {'b, 'a} = E then fr else rf", "83"},
           {"let r = if rf subset loc then fr else co", "83"},
           {"let r = if R = W then fr else co", "x3 y5"},
           {"let rec r = fr | r; r when acyclic r", "83"},
           {"let do = fr let subset = do let when = subset let r = when++", "83"},
       }) {
    EXPECT_EQ(pairs_of(text), pairs) << text;
  }
}

TEST(Cat, StandardLibrary) {
  for (const auto& [text, pairs] : Table{
           {"let r = singlestep(po)", "34 45 78"},
           {"let r = toid(udr(fr))", "33 88"},
           {"let r = co0 acyclic co", "x3 y5"},
           {"let r = sm & (R * R)", "77 88"},
           {"flag ~empty different-values(po) as differ let r = different-values([M]; po; [M])", "78"},
           {"include \"filters.cat\" let r = WW(po) | AP(po)", "35 78"},
           {"include \"fences.cat\" let r = mfence | sync | dmb.sy | ctrlcfence", ""},
           // Each round takes one more step.
           {"let rec left = po \\ r and r = r | [domain(left) \\ range(left)]; left", "34 35 45 78"},
       }) {
    EXPECT_EQ(pairs_of(text), pairs) << text;
  }
}

TEST(Cat, AxiomsKeepOrDropTheExecution) {
  for (const auto& [axiom, holds] : std::vector<std::pair<std::string, bool>>{
           {"acyclic po | rf", true},
           {"acyclic po | rf | fr", false},
           {"~acyclic po | rf | fr", true},
           {"irreflexive po | rf | fr", true},
           {"irreflexive po; rf; po; fr", false},
           {"~irreflexive po", false},
           {"empty rmw as none", true},
           {"empty F", false},
           {"~empty fr", true},
           {"procedure p(a) = empty a end\ncall p(fr)", false},
           {"call inclusion(rf, loc)", true},
           {"call total(po?, R)", true},
           {"call total(po?, W)", false},
           {"forall a in {po, rf} do acyclic a end", true},
           {"forall a in {po, rf | fr} do acyclic po | a end", false},
           {"assert empty fr", true},
           {"with a from {fr} ~empty a", true},
           {"with a from {}", false},
       }) {
    EXPECT_EQ(pairs_of("let r = fr\n" + axiom), holds ? "83" : "") << axiom;
  }
}

TEST(Cat, FlagsAreQuestions) {
  const auto test = fenceline::Test::parse("C t\n{}\nP0(int* x) { *x = 1; }");
  const Result result = check(test, Model::parse("flag ~empty W as writes\nassert empty R as "
                                                 "reads\nundefined_unless empty co as Dr\nassert empty W"));
  EXPECT_THAT(result.flags,
              testing::ElementsAre(testing::Pair("assertion-on-line-4", Verdict::Yes),
                                   testing::Pair("race", Verdict::Yes), testing::Pair("reads", Verdict::No),
                                   testing::Pair("writes", Verdict::Yes)));
}

/// The backquote marks where the error must point.
TEST(Cat, Refusals) {
  for (auto [text, mention] : Table{
           {"acyclic po | `rff", "did you mean 'rf"},
           {"let a = po | `W", "expected a relation"},
           {"let a = [`po]", "expected a set"},
           {"with order from `{po, rf}", "supported only over"},
           {"with a from linearisations(W, po)\nwith b from `linearisations(M, rf)", "a second order"},
           {"with a from linearisations(`W)", "a set and a relation"},
           {"let a = match `W with || {} -> po || e ++ s -> rf end", "one by one"},
           {"let a = match po with || {} -> po `end", "expected '||'"},
           {"forall e in `W do empty po end", "one by one"},
           {"let a = map (fun e -> po) `W", "supported only to"},
           {"enum E = 'a || 'b let a = match `'a with 'b -> po end", "no arm takes the tag 'a"},
           {"let a = `'acquire", "no 'enum' has"},
           {"enum E = 'mine empty tag2events(`'mine)", "'MINE' is not in"},
           {"let a = {po} \\ `{rf}", "only for sets of tags"},
           {"let (a, b) = `(po, rf, co)", "expected 2"},
           {"let rec grow s = `grow({s}) let a = grow({})", "limit of 128"},
           {"procedure rec p(s) = `call p({s}) end call p(0)", "limit of 128"},
           {"empty `TLBI", "leaves out page tables"},
           {"empty W & `Instr", "leaves out instruction fetch"},
           {"acyclic po; `aligned", "mixed sizes"},
           {"acyclic `iico_data", "registers"},
           {"let rec a = `po \\ a", "not monotone"},
           {"let rec a = (let rec b = `po \\ b in b)", "not monotone"},
           {"`include \"absent.cat\"", "cannot find"},
           {"empty CTA | `SEMAV", "vocabulary"},
           {"(* fenceline: vocabulary C *) empty `CTA", "which the model declares"},
           {"`(* fenceline: vocabulary ARM *) empty W", "expected 'vocabulary'"},
           {"(* fenceline: coherence total *) `(* fenceline: coherence partial *) empty W", "contradicts"},
           {"`flag ~empty po as hang", "another name"},
           {"acyclic (po | rf `as open", "expected ')'"},
       }) {
    SCOPED_TRACE(text);
    const std::size_t mark = text.find('`');
    try {
      Model::parse(text.erase(mark, 1));
      ADD_FAILURE() << "the model was accepted";
    } catch (const Error& error) {
      EXPECT_THAT(error.message(), testing::HasSubstr(mention));
      EXPECT_EQ(error.position().column, static_cast<int>(mark - text.rfind('\n', mark)));
    }
  }
}

}  // namespace
}  // namespace fenceline
