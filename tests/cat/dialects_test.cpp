// Models that were written for herd7, and for no vocabulary in particular.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>
#include <fenceline/fenceline.hpp>

#include <fstream>

#include "cat/model.hpp"

namespace fenceline {
namespace {

using testing::HasSubstr;

const std::string with_co = "include \"cos.cat\"\n";
const std::string interleaving = "acyclic po | rf | co | fr\n";

fenceline::Test cpp(std::string_view threads, std::string_view condition) {
  return fenceline::Test::parse(fmt::format(
      "C++ t\n#define RLX std::memory_order_relaxed\n{{ std::atomic<int> x, y; int d; }}\n{}\nexists ({})",
      threads, condition));
}

fenceline::Test counter() { return cpp("P0 { x.fetch_add(1, RLX); } P1 { x.fetch_add(1, RLX); }", "x == 1"); }

fenceline::Test buffering() {
  return cpp("P0 { x = 1; int r = y; } P1 { y = 1; int r = x; }", "0:r == 0 /\\ 1:r == 0");
}

/// The verdict on the condition and the number of executions, on which all engines must agree.
std::pair<Verdict, std::uint64_t> outcome(const fenceline::Test& test, const std::string& text) {
  const Model model = Model::parse(text);
  std::vector<std::pair<Verdict, std::uint64_t>> answers;
  for (const Engine engine : {Engine::Auto, Engine::Direct, Engine::Z3}) {
    const Result result = check(test, model, {.ask = {"holds", "executions"}, .engine = engine});
    answers.emplace_back(result.holds.value(), result.executions.value());
  }
  EXPECT_THAT(answers, testing::Each(answers.front())) << text;
  return answers.front();
}

auto allowed(std::uint64_t executions) { return std::pair(Verdict::Yes, executions); }
auto forbidden(std::uint64_t executions) { return std::pair(Verdict::No, executions); }

/// Whether some execution has a pair or an event in `expression`.
bool has_any(const fenceline::Test& test, const std::string& start, const std::string& expression) {
  const Model model = Model::parse(fmt::format("{}flag ~empty {} as found", start, expression));
  const Verdict direct = check(test, model, {.ask = {"found"}}).flags.at("found");
  EXPECT_EQ(check(test, model, {.ask = {"found"}, .engine = Engine::Z3}).flags.at("found"), direct)
      << expression;
  return direct == Verdict::Yes;
}

TEST(Dialects, AnUpdateIsOneEventUnlessTheModelSpeaksOfItsHalves) {
  const std::string release_acquire = "irreflexive (po | rf)+; (co | fr)?\nempty rmw & (fr; co)\n";
  EXPECT_EQ(outcome(counter(), interleaving), forbidden(2));
  EXPECT_EQ(outcome(counter(), with_co + interleaving), forbidden(2));
  EXPECT_EQ(outcome(counter(), release_acquire), forbidden(2));
  EXPECT_EQ(outcome(counter(), interleaving + "acyclic sdep | rf"), allowed(4));
  EXPECT_EQ(outcome(counter(), "(* fenceline: vocabulary C *)" + interleaving), allowed(4));
  EXPECT_EQ(outcome(counter(), with_co + release_acquire), allowed(4));
  EXPECT_EQ(outcome(counter(), "(* fenceline: dialect fenceline *)" + with_co + release_acquire),
            forbidden(2));
  EXPECT_THAT(check(counter(), Model::parse(with_co + release_acquire)).notes,
              testing::Contains(HasSubstr("rmw is empty")));
  EXPECT_THAT(check(counter(), Model::parse(with_co + interleaving + "empty rmw & (fre; coe)")).notes,
              testing::IsEmpty());
}

TEST(Dialects, TheSetsAreThoseOfTheToolThatCouldRunTheModel) {
  const auto test =
      cpp("P0 { int r = x.fetch_add(1, std::memory_order_acq_rel); if (r) d = 1; y.store(1, RLX);"
          "     std::atomic_thread_fence(std::memory_order_seq_cst); }"
          "P1 { x.exchange(1, std::memory_order_acquire); }",
          "x == 1");
  const std::string ours = interleaving + "empty rmw & (fr; co)\n";
  for (const auto& [expression, for_herd7, for_us] : std::vector<std::tuple<std::string, bool, bool>>{
           {"R & W & RMW", true, false},
           {"RMW \\ (R & W)", false, true},
           {"rmw", false, true},
           {"ACQ_REL & RMW", true, false},
           {"(REL | RLX) & RMW", false, true},
           {"ACQ & W", true, false},
           {"NA & IW", true, false},
           {"NA & F", true, false},
           {"(IW * IW) & ext", false, true},
           {"(IW * IW) & int", false, true},
           {"(IW * RMW) & ext", true, true},
           {"fr & id", false, false},
           {"[RMW]; po; [RMW]", false, true},
           {"FW & RMW", true, true},
           {"FW \\ RMW", false, true},
           {"[RMW]; ctrl; [NA & W]", true, true},
           {"ctrl; [F]", false, true},
       }) {
    EXPECT_EQ(has_any(test, with_co + interleaving, expression), for_herd7) << expression;
    EXPECT_EQ(has_any(test, ours, expression), for_us) << expression;
  }
  EXPECT_TRUE(has_any(test, interleaving, "R & W & ACQ & REL"));
  EXPECT_FALSE(has_any(test, interleaving, "NA & IW"));
}

TEST(Dialects, PropertiesAreShownOfOneEvent) {
  const cat::Properties strong = Model::parse(with_co + interleaving).compiled().properties;
  EXPECT_TRUE(strong.coherence && strong.atomicity && strong.no_load_buffering &&
              strong.closed_under_removal);
  // An update could read from a later one.
  const cat::Properties weak =
      Model::parse(with_co + "irreflexive po; (rf | co | fr)+").compiled().properties;
  EXPECT_FALSE(weak.coherence || weak.atomicity || weak.no_thin_air);
}

TEST(Dialects, AnUpdateInALoopIsOneEvent) {
  const auto lock = cpp("threads(2) { while (x.exchange(1)); d = d + 1; x = 0; }", "d == 1");
  for (const Engine engine : {Engine::Auto, Engine::Explore, Engine::Z3}) {
    const Result result =
        check(lock, Model::parse(with_co + interleaving), {.ask = {"holds", "hang"}, .engine = engine});
    EXPECT_EQ(result.holds, Verdict::No);
    EXPECT_EQ(result.hang, Verdict::No);
  }
}

TEST(With, ChoosesAnOrderOfAnyEvents) {
  const std::string order = with_co + "with S from linearisations(SC, po)\n";
  EXPECT_EQ(outcome(buffering(), order), allowed(4 * 6));
  // One execution for each interleaving.
  EXPECT_EQ(outcome(buffering(), order + "irreflexive S; (rf | co | fr)"), forbidden(6));
  // What is required is closed, also through other events.
  EXPECT_EQ(outcome(buffering(), with_co + "with S from linearisations(W \\ IW, po | fr)"),
            forbidden(2 + 1 + 1));
  EXPECT_EQ(outcome(counter(), with_co + interleaving + "with S from linearisations(RMW, rf)"), forbidden(2));
}

TEST(With, NamesItsOrderInAnExplanation) {
  const Model model = Model::parse(with_co + "with S from linearisations(SC, 0)\nirreflexive S; (po | fr)");
  EXPECT_THAT(to_text(explain(buffering(), model)), HasSubstr(" -S-> "));
}

TEST(With, ChoosesAnOrderAtEachLocation) {
  const auto reads = cpp("threads(2) { int a = x; int b = y; }", "0:a == 1");
  const std::string order = "include \"cross.cat\"\nwith lo from generate_orders(R, 0)\n";
  EXPECT_EQ(outcome(reads, order), forbidden(4));
  EXPECT_EQ(outcome(reads, order + "irreflexive lo; po; lo; po^-1"), forbidden(2));
}

TEST(With, NarrowsCoherence) {
  const auto writes = cpp("P0 { x = 1; x = 2; } P1 { x = 3; }", "x == 1");
  const std::string start = "include \"cross.cat\"\n";
  EXPECT_EQ(outcome(writes, start + "with co from generate_cos(co0)"), allowed(6));
  EXPECT_EQ(outcome(writes, start + "with co from generate_cos(co0 | po)"), forbidden(3));
  EXPECT_EQ(outcome(writes, "include \"cos-opt.cat\""), forbidden(3));
  // Plain writes have no order, but one of them may be final.
  const std::string atomic = start + "with mo from generate_orders(W & (A | IW), co0)";
  EXPECT_EQ(outcome(cpp("threads(3) { d = tid; }", "x == 0"), atomic), allowed(1));
  EXPECT_EQ(outcome(cpp("threads(3) { d = tid; }", "d == 1"), atomic), allowed(3));
}

TEST(Values, CanBeCompared) {
  const auto test = cpp("P0 { x = 1; } P1 { int a = x; int b = x; }", "1:a != 1:b");
  EXPECT_EQ(outcome(test, interleaving), allowed(3));
  EXPECT_EQ(outcome(test, interleaving + "empty different-values(po)"), forbidden(2));
}

TEST(Recursion, ThatDoesNotSettleIsFlaggedAndForbidsNothing) {
  const Model model =
      Model::parse("let rec left = R \\ done and done = done | left \\ range([left]; po)\nempty R \\ done");
  for (const auto& [reads, verdict] : {std::pair(8, Verdict::No), {12, Verdict::Yes}}) {
    const Result result = check(
        cpp(fmt::format("P0 {{ for (int i = 0; i < {}; i++) {{ int r = x; }} }}", reads), "x == 0"), model);
    EXPECT_EQ(result.holds, Verdict::Yes);
    EXPECT_EQ(result.flags.at("unsettled-done"), verdict);
  }
}

const std::string x86_buffering = R"(X86 sb
    { }
     P0          | P1          ;
     MOV [x],$1  | MOV [y],$1  ;
     MFENCE      | MFENCE      ;
     MOV EAX,[y] | MOV EAX,[x] ;
    exists (0:EAX=0 /\ 1:EAX=0))";

const std::string riscv_counter = R"(RISCV counter
    { 0:x5=1; 0:x6=x; 1:x5=1; 1:x6=x; }
     P0                  | P1                  ;
     amoadd.w x7,x5,(x6) | amoadd.w x7,x5,(x6) ;
    exists (x=1))";

const std::string grace_period = R"(C grace-period
    {}
    P0(int* x, int* y) { rcu_read_lock(); int r0 = READ_ONCE(*x); int r1 = *y; rcu_read_unlock(); }
    P1(int* x, int* y) { WRITE_ONCE(*x, 1); synchronize_rcu(); *y = 1; }
    filter (0:r0=0)
    exists (0:r1=1))";

const std::string spinlock = R"(C spinlock
    {}
    P0(spinlock_t* s, int* x) { spin_lock(s); WRITE_ONCE(*x, 1); spin_unlock(s); }
    P1(spinlock_t* s, int* x) { int r0 = spin_trylock(s); if (r0) spin_unlock(s); }
    exists (1:r0=0))";

TEST(With, ChoosesTheSourcesOfAFailedLock) {
  const auto test = fenceline::Test::parse(spinlock);
  const auto from = [](const std::string& writes) {
    return with_co + "let edges e = map (fun pair -> pair ++ 0) ((" + writes + " * {e}) & loc)\n" +
           "with sources from cross(map edges LF)\nempty LKR & R | LF \\ range(sources)\nempty Rmb";
  };
  EXPECT_EQ(check(test, Model::parse(from("LKW"))).holds, Verdict::Yes);
  EXPECT_EQ(check(test, Model::parse(from("UL"))).holds, Verdict::No);
}

TEST(Vocabularies, AModelThatDeclaresNoneTakesThatOfTheTest) {
  const std::string tso =
      with_co + "include \"x86fences.cat\"\nacyclic po \\ (W * R) | mfence | rfe | co | fr";
  EXPECT_EQ(outcome(fenceline::Test::parse(x86_buffering), tso), forbidden(3));
  EXPECT_EQ(outcome(buffering(), tso), allowed(4));
  const auto amos = fenceline::Test::parse(riscv_counter);
  EXPECT_EQ(outcome(amos, with_co + interleaving), forbidden(2));
  EXPECT_TRUE(has_any(amos, with_co, "AMO & R & W"));
  EXPECT_FALSE(has_any(amos, with_co, "rmw"));
}

TEST(Vocabularies, SequentialConsistencyIsForAll) {
  for (const std::string& text : {x86_buffering, riscv_counter, grace_period}) {
    const Result result = check(fenceline::Test::parse(text), Model::builtin("sc"));
    EXPECT_EQ(result.model, "sc");
    EXPECT_NE(result.race(), Verdict::Yes);
    EXPECT_EQ(result.holds, Verdict::No);
  }
}

TEST(Vocabularies, ATestUnderAnotherMachinesModelIsRefused) {
  const auto test = fenceline::Test::parse(x86_buffering);
  for (const auto& [model, words] : std::vector<std::pair<Model, std::string>>{
           {Model::parse("acyclic fencerel(LWSYNC)"),
            "'LWSYNC' is not in the x86 vocabulary, which the test is in: the model is for POWER"},
           {Model::parse("PPC\n" + with_co + "acyclic try fencerel(SYNC) with 0"),
            "says that it is for POWER"},
           {Model::builtin("arm"), "its own model is x86"},
           {Model::builtin("rc11"), "its own model is x86"},
       }) {
    const auto run = [&, &under = model] { check(test, under); };
    EXPECT_THAT(run, testing::ThrowsMessage<NotExpressible>(HasSubstr(words)));
  }
}

TEST(Vocabularies, OfTheCpusThatFitTheOneWithMostNamesWins) {
  EXPECT_EQ(Model::parse("acyclic [X]; po | (try fencerel(SYNC) with 0)").compiled().vocabulary,
            Vocabulary::Power);
}

TEST(Bells, AreNamedOrLieBesideTheModel) {
  const std::filesystem::path folder = testing::TempDir() + "fenceline-bell-" + std::to_string(getpid());
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "m.cat") << "acyclic kept | rf | co | fr";
  std::ofstream(folder / "m.bell") << "enum Orders = 'sc\nlet kept = [tag2events('sc)]; po";
  std::ofstream(folder / "weak.bell") << "let kept = po-loc";
  const Model beside = Model::load(folder / "m.cat");
  const Model named = Model::load(folder / "m.cat", {.bell = folder / "weak.bell"});
  EXPECT_THAT(named.files(), testing::ElementsAre(folder / "m.cat", folder / "weak.bell"));
  EXPECT_THAT(Model::builtin("sc", {.bell = folder / "weak.bell"}).files(), testing::IsEmpty());
  // A model is read again for each kind of test, but its files are not.
  std::filesystem::remove_all(folder);
  EXPECT_EQ(check(buffering(), beside).holds, Verdict::No);
  EXPECT_EQ(check(buffering(), named).holds, Verdict::Yes);
}

}  // namespace
}  // namespace fenceline
