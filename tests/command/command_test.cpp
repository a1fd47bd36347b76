#include <fmt/format.h>
#include <gmock/gmock.h>

#include "shell.hpp"

namespace fenceline {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string message_passing(const std::string& name, const std::string& store,
                            const std::string& quantifier) {
  return fmt::format(R"(C {}
{{}}
P0(atomic_int* x, atomic_int* y) {{
  atomic_store_explicit(x, 1, memory_order_relaxed);
  atomic_store_explicit(y, 1, memory_order_{});
}}
P1(atomic_int* x, atomic_int* y) {{
  int r0 = atomic_load_explicit(y, memory_order_acquire);
  int r1 = atomic_load_explicit(x, memory_order_relaxed);
}}
{} (1:r0=1 /\ 1:r1=0)
)",
                     name, store, quantifier);
}

/// It has far more final states than can be listed.
std::string endless() {
  std::string text = "C endless\n{}\n";
  std::string locations;
  for (int i = 0; i < 40; ++i) {
    text += fmt::format(
        "P{0}(atomic_int* x{0}, atomic_int* x{1}) {{ atomic_store(x{0}, 1); int r = atomic_load(x{1}); }}\n",
        i, (i + 1) % 40);
    locations += fmt::format("{}:r; ", i);
  }
  return text + "locations [" + locations + "]\n";
}

class Command : public testing::Test {
 protected:
  Command() {
    shell.write("good.litmus", message_passing("good", "release", "~exists"));
    shell.write("wrong.litmus", message_passing("wrong", "relaxed", "~exists"));
    shell.write("reachable.litmus", message_passing("reachable", "relaxed", "exists"));
    shell.write("bad.litmus", message_passing("bad", "relase", "exists"));
    shell.write("endless.litmus", endless());
  }

  Shell shell;
};

struct Case {
  std::string script;
  int status;
  /// Part of the standard output, and part of the standard error.
  std::string out;
  std::string err;
};

void expect(const Shell& shell, const std::vector<Case>& cases) {
  for (const Case& wanted : cases) {
    SCOPED_TRACE(wanted.script);
    const Shell::Outcome got = shell.run(wanted.script);
    EXPECT_EQ(got.status, wanted.status) << got.err;
    EXPECT_THAT(got.out, HasSubstr(wanted.out));
    EXPECT_THAT(got.err, HasSubstr(wanted.err));
    EXPECT_EQ(got.err.empty(), wanted.err.empty()) << got.err;
  }
}

TEST_F(Command, ExitsWithTheFirstStatusThatAppliesAndGoesOnAfterABadFile) {
  shell.write("counts.litmus",
              "C++ counts\n{ std::atomic<int> x; }\nP0 { while (x++ < 5); }\nforall (x=6)\n");
  const std::string undecided = " counts.litmus --bound 2";
  expect(shell, {{"fenceline check good.litmus", 0, "holds"},
                 {"fenceline check reachable.litmus", 0, "allowed"},
                 {"fenceline check wrong.litmus", 1, "VIOLATED"},
                 {"fenceline check good.litmus" + undecided, 3, "final states   UNKNOWN"},
                 {"fenceline check wrong.litmus" + undecided, 1, "1 with a violation, 1 unknown"},
                 {"fenceline check bad.litmus wrong.litmus", 2, "VIOLATED", "bad.litmus:5:"},
                 {"fenceline check bad.litmus --format json", 2, R"("error":{"line":5,)"}});
}

TEST_F(Command, ExplainsBadUsage) {
  expect(shell,
         {{"fenceline", 2, "", "Examples:"},
          {"fenceline --help", 0, "Examples:"},
          {"fenceline fix --help", 0, "--weaken"},
          {"fenceline --version", 0, "fenceline 0."},
          {"fenceline chekc good.litmus", 2, "", "did you mean 'check'?"},
          {"fenceline check", 2, "", "required"},
          {"fenceline contrast sc", 2, "", "SECOND is required"},
          {"fenceline contrast sc tso rc11", 2, "", "did not expect 'rc11'"},
          {"fenceline refines good.litmus", 2, "", "AFTER is required"},
          {"fenceline refines good.litmus good.litmus wrong.litmus", 2, "", "did not expect 'wrong.litmus'"},
          {"fenceline check good.litmus --modle sc", 2, "", "did you mean '--model'?"},
          {"fenceline check good.litmus --model cpp02", 2, "", "did you mean 'cpp20'?"},
          {"fenceline check good.litmus --scheduler fiar", 2, "", "did you mean 'fair'?"},
          {"fenceline check good.litmus --ask rcae", 2, "", "did you mean 'race'?"},
          {"fenceline check good.litmus --variant nochain", 2, "", "did you mean 'nochains'?"},
          {"fenceline check good.litmus --timeout nan", 2, "", "positive"},
          {"fenceline check good.litmus -j 0", 2, "", "from 1"},
          {"fenceline check good.litmus --shard 0/2", 2, "", "I from 1 to N"},
          {"fenceline check missing.litmus", 2, "", "missing.litmus: error: cannot read"},
          {"mkdir none; fenceline check none", 2, "", "no tests"},
          {"fenceline explain .", 2, "", "not a folder"},
          {"fenceline explain good.litmus wrong.litmus", 2, "", "wrong.litmus"},
          {"fenceline explain good.litmus -o a.png", 2, "", ".svg"},
          {"PATH=$BUILD/bin fenceline explain good.litmus --format svg", 2, "",
           "install the package graphviz"}});
}

TEST_F(Command, TakesModelsAndInputsInEachForm) {
  shell.write("defined.litmus", "C defined\n#define N 1\n{}\nP0(int* x) { *x = N; }\nforall (x=2)\n");
  shell.write("broken.cat", "\"broken\"\nacyclic po | nothing\n");
  expect(shell,
         {{"fenceline check - --format json < good.litmus", 0, R"({"file":"-","test":"good")"},
          {"fenceline check --model=sc wrong.litmus --format herd", 0, "Observation wrong Never"},
          {"cp good.litmus again.litmus; fenceline check good.litmus again.litmus --format herd", 0,
           "Test again.litmus "},
          {"fenceline check -D N=2 defined.litmus", 0, "holds"},
          {"fenceline models", 0, "nochains"},
          {"fenceline models sc > mine.cat; fenceline check wrong.litmus --model mine.cat", 0, "(mine.cat)"},
          {"fenceline models cpp20 > all.cat && ! grep '^include' all.cat && cat all.cat", 0, "as coherence"},
          {"fenceline check $ROOT/litmus/gpu/lock-inside-warp.litmus --lockstep --no-lockstep", 0, "holds"},
          {"fenceline check good.litmus --model broken.cat", 2, "", "broken.cat:2:"},
          {"fenceline check good.litmus --model broken.cat --format json", 2,
           R"("file":"broken.cat","line":2)", "nothing"},
          {"cp wrong.litmus \"it's here.litmus\"; fenceline check it* -m rc11", 1,
           R"(fenceline fix 'it'\''s here.litmus' --model rc11)"}});
}

TEST_F(Command, KeepsInputOrderOnManyThreadsAndShardsCoverEverything) {
  std::string all;
  for (int i = 1000; i < 1700; ++i) {
    shell.write(fmt::format("suite/{}/{}.litmus", i / 100, i),
                message_passing(std::to_string(i), "release", "exists"));
    all += fmt::format("{}\n", i);
  }
  shell.write("suite/.hidden.litmus", "not a test");
  shell.write("suite/notes.txt", "not a test");
  const std::string check = "fenceline check suite --format json --ask holds ";
  for (const std::string& script :
       {check + "-j 2 | cut -d'\"' -f8",
        "for i in 1 2 3; do " + check + "--shard $i/3 || exit; done | cut -d'\"' -f8 | sort"}) {
    const Shell::Outcome got = shell.run(script);
    EXPECT_EQ(got.status, 0) << got.err;
    EXPECT_EQ(got.out, all);
  }
  expect(shell, {{"fenceline check suite | head -1", 0, "1000"}});
}

TEST_F(Command, GivesEachTestTheWitnessThatItHasAlone) {
  const std::string check = "fenceline check --engine z3 --format json ";
  const std::string folder = std::string(FENCELINE_ROOT) + "/litmus/c";
  const Shell::Outcome alone =
      shell.run("for f in $(LC_ALL=C ls " + folder + "/*); do " + check + "$f; done");
  ASSERT_THAT(alone.out, HasSubstr("\"witness\""));
  for (const char* const jobs : {"-j 1 ", "-j 3 "})
    EXPECT_EQ(shell.run(check + jobs + folder).out, alone.out);
}

TEST_F(Command, SharesOutOrSamplesOneSearch) {
  expect(shell, {{"fenceline check good.litmus --part 2/3", 3, "part 2 of 3"},
                 {"fenceline check wrong.litmus --sample 50 --seed 7", 1, "VIOLATED"},
                 {"fenceline check good.litmus --sample 50", 3, "a sample of 50"},
                 {"fenceline check good.litmus --part 4/3", 2, "", "--part takes I/N"},
                 {"fenceline check good.litmus --sample 0", 2, "", "--sample takes"},
                 {"fenceline check good.litmus --sample 5 --part 1/2", 2, "", "do not go together"},
                 {"fenceline check good.litmus --sample 5 --engine z3", 2, "", "need --engine explore"},
                 {"fenceline check good.litmus --part 1/2 --model ptx", 2, "", "do not apply to a GPU"},
                 {"fenceline compare good.litmus --engine explore", 0, "cpp20"}});
}

TEST_F(Command, ReplacesAFileOnlyWithAWholeOne) {
  shell.write("out.dot", "old");
  expect(shell,
         {{"fenceline explain bad.litmus -o out.dot; cat out.dot", 0, "old", "error"},
          {"(ulimit -f 1; fenceline explain good.litmus -o out.dot); cat out.dot", 0, "old", "cannot write"},
          {"fenceline explain good.litmus -o none/out.dot", 2, "", "cannot write"},
          {"fenceline check good.litmus > /dev/full", 2, "", "cannot write"},
          {"ln -s out.dot link.dot; fenceline explain good.litmus -o link.dot; cat out.dot", 0, "digraph"}});
  EXPECT_THAT(shell.run("ls -A").out, Not(HasSubstr(".tmp")));
}

TEST_F(Command, AppendsWhereTheShellDoes) {
  for (const char* const output : {"/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/1 >>", "/dev/fd/5 5>>"}) {
    expect(shell, {{fmt::format("echo old > log; fenceline check good.litmus -o {} log; cat log", output), 0,
                    "old\ngood"}});
  }
}

TEST_F(Command, NeverWritesOverAnInput) {
  shell.write("suite/one.litmus", shell.read("good.litmus"));
  shell.write("mine.cat", "\"mine\"\ninclude \"part.cat\"\n");
  shell.write("part.cat", "acyclic po | rf | co | fr as sc\n");
  const std::string sums = "cksum good.litmus suite/one.litmus mine.cat part.cat";
  const std::string before = shell.run("ln good.litmus hard; ln -s good.litmus soft; " + sums).out;
  for (const char* const words :
       {"check good.litmus -o good.litmus", "check good.litmus -o ./suite/../good.litmus",
        "check good.litmus -o hard", "explain good.litmus -o soft", "compare soft -o good.litmus",
        "check suite -o suite/one.litmus", "check wrong.litmus good.litmus --shard 1/2 -o good.litmus",
        "check - -o good.litmus < good.litmus", "check good.litmus >> good.litmus",
        "check good.litmus -m mine.cat -o mine.cat", "compare good.litmus -m sc,mine.cat -o part.cat",
        "fix good.litmus -m mine.cat -o part.cat"}) {
    const Shell::Outcome got = shell.run(fmt::format("fenceline {} --format json", words));
    EXPECT_EQ(got.status, 2) << words;
    EXPECT_THAT(got.err, HasSubstr("would overwrite")) << words;
  }
  EXPECT_EQ(shell.run(sums).out, before);
  EXPECT_THAT(shell.run("ls -A . suite").out, Not(HasSubstr(".tmp")));
}

TEST_F(Command, FixMayReplaceItsTestThroughALink) {
  expect(shell,
         {{"chmod 640 wrong.litmus; ln -s wrong.litmus link; fenceline fix link -o link", 0, "1 change"},
          {"test -L link && stat -c %a wrong.litmus && fenceline check wrong.litmus", 0, "640\nwrong"}});
}

TEST_F(Command, FixGivesADiffThatGitAndPatchTakeAsItIs) {
  const std::string script = R"sh(
    git init -q .; mkdir -p 'a b'; ln -s 'a b' linked
    cp wrong.litmus plain
    { printf '\357\273\277'; tr '\n' ' ' < <(sed 1d plain) | sed '1s/^/C one-line\n/'; } > mark
    sed 's/$/\r/' plain > crlf
    for text in plain mark crlf; do
      for path in t.litmus ./t.litmus "$PWD/a b/t u.litmus" 'a b/../t.litmus' linked/t.litmus 'q"é.litmus'; do
        for apply in 'git apply --whitespace=nowarn' 'patch -s -p0' 'patch -s -p1'; do
          cp $text "$path"
          fenceline fix "$path" -o wanted > report && $apply < report && cmp "$path" wanted ||
            echo "$text $path $apply"
        done
      done
    done)sh";
  const Shell::Outcome got = shell.run(script);
  EXPECT_EQ(got.out + got.err, "");
}

TEST_F(Command, FixGivesNoDiffThatChangesAnotherFile) {
  expect(shell, {{R"(git init -q .; mkdir below; cp wrong.litmus below; cd below
                     fenceline fix ../wrong.litmus > report
                     git apply report 2> /dev/null; cmp wrong.litmus ../wrong.litmus &&
                     patch -s ../wrong.litmus report && fenceline check ../wrong.litmus)",
                  0, "holds"}});
}

TEST_F(Command, ATimeoutEndsWhatNeverLooksAtTheClock) {
  shell.write("slow/dot", "#!/bin/sh\nexec sleep 1000\n");
  shell.write("out.svg", "old");
  // On a busy machine, the process may be ended before it has said which test was late.
  for (const char* const script :
       {"fenceline check pipe", "fenceline compare pipe", "fenceline explain pipe",
        "fenceline fix pipe -o new", "fenceline check - <> pipe", "fenceline check good.litmus -m ./pipe",
        "fenceline check good.litmus -o pipe",
        "PATH=$PWD/slow:$PATH fenceline explain good.litmus -o out.svg"}) {
    const Shell::Outcome got =
        shell.run(fmt::format("mkfifo pipe; chmod +x slow/dot; {} --timeout 0.3", script));
    EXPECT_EQ(got.status, 3) << script;
    EXPECT_THAT(got.out + got.err, HasSubstr("timeout")) << script;
  }
  EXPECT_EQ(shell.read("out.svg"), "old");
  EXPECT_THAT(shell.run("ls -A").out, Not(HasSubstr(".tmp")));
  // The next test still runs. It gets longer if the machine is too busy for it to end in time.
  expect(shell, {{R"(for seconds in 0.5 4 32; do
                       fenceline check pipe good.litmus -j 1 --timeout $seconds > got 2>&1
                       grep '1 with no violation' got && break
                     done)",
                  0, "1 with no violation, 0 with a violation, 1 unknown"}});
}

/// Shell code that starts a check whose report is larger than a pipe holds, and reads its first byte.
const char* const start_a_long_report = R"sh(mkfifo report
  fenceline check wordy.litmus --format json $timeout > report &
  exec 3< report; head -c 1 <&3
)sh";

std::string wordy() { return message_passing(std::string(200'000, 'n'), "release", "exists"); }

TEST_F(Command, ATimeoutDoesNotCutAReportThatIsReadSlowly) {
  shell.write("wordy.litmus", wordy());
  // A busy machine may need longer to get as far as printing, and is then given longer.
  const Shell::Outcome got = shell.run(fmt::format(R"sh(
    for seconds in 1 4 16; do
      timeout="--timeout $seconds"
      {{ {} sleep $((seconds + 2)); cat <&3; }} > got
      wait $!; rm report
      if [ $(wc -c < got) -gt 10000 ] && ! grep -q unknown got; then break; fi
    done
    fenceline check wordy.litmus --format json | cmp - got)sh",
                                                   start_a_long_report));
  EXPECT_EQ(got.status, 0) << got.out << got.err;
}

TEST_F(Command, ASignalEndsTheWaitForAReader) {
  shell.write("wordy.litmus", wordy());
  expect(shell, {{fmt::format("timeout='--timeout 1000'; {} kill -TERM $!; wait $!", start_a_long_report),
                  143, "{", "interrupted"}});
}

TEST_F(Command, ASignalEndsWhatNeverLooksAtTheClock) {
  // Opening the pipe shows that the command is reading it.
  expect(shell, {{"mkfifo pipe; fenceline fix pipe -o new & exec 3> pipe; kill -TERM $!; wait $!", 143, "",
                  "interrupted"}});
  EXPECT_THAT(shell.run("ls -A").out, Not(HasSubstr(".tmp")));
}

TEST_F(Command, ASignalEndsGraphvizToo) {
  shell.write("slow/dot", "#!/bin/sh\nexec > alive\necho started\nexec sleep 1000\n");
  // The reader of the pipe sees its end only once `dot` is gone.
  expect(shell, {{R"(mkfifo alive; chmod +x slow/dot
                     PATH=$PWD/slow:$PATH fenceline explain good.litmus -o out.svg & command=$!
                     { read -r line; echo "$line"; kill -TERM $command; timeout 60 cat && echo ended; } < alive
                     wait $command)",
                  143, "started\nended\n", "interrupted"}});
}

TEST_F(Command, RunsTheGraphvizThatIsOnThePath) {
  shell.write("dot", "#!/bin/sh\necho a stand-in has failed >&2\nexit 1\n");
  expect(shell,
         {{"chmod +x dot; fenceline explain good.litmus --format svg", 0, "<svg"},
          {"trap '' CHLD; exec fenceline explain good.litmus --format svg", 0, "<svg"},
          {"PATH=$PWD:$PATH fenceline explain good.litmus --format svg", 2, "", "a stand-in has failed"},
          {"PATH=$BUILD/bin fenceline explain good.litmus --format svg", 2, "",
           "install the package graphviz"}});
}

TEST_F(Command, LimitsMemory) {
  expect(shell, {{"fenceline check good.litmus --max-memory 1K", 3, "ran out of memory"},
                 {"fenceline fix wrong.litmus --max-memory 1K", 3, "ran out of memory"},
                 {"fenceline check good.litmus --max-memory 1.5GiB", 0, "holds"},
                 {"fenceline check good.litmus --max-memory 2X", 2, "", "500M or 2G"},
                 {"fenceline check good.litmus --max-memory 0", 2, "", "500M or 2G"}});
}

TEST_F(Command, PrintsWhatIsKnownOnCtrlC) {
  // The first line of output shows that the run is under way.
  const Shell::Outcome got = shell.run(R"(mkfifo lines
    fenceline check good.litmus endless.litmus wrong.litmus -j 1 --max-states 2000000000 --format json > lines &
    { read -r first; echo "$first"; kill -INT $!; cat; } < lines
    wait $!)");
  EXPECT_EQ(got.status, 130);
  EXPECT_THAT(got.out, AllOf(HasSubstr("good"), Not(HasSubstr("wrong"))));
  EXPECT_THAT(got.err, HasSubstr("interrupted"));
}

TEST_F(Command, Compares) {
  shell.write(
      "proxy.litmus",
      "PTX proxy\n{ x=0; }\nP0@cta 0,gpu 0 ;\nfence.proxy.alias ;\nst.weak x, 1 ;\nexists (x == 1)\n");
  expect(
      shell,
      {{"fenceline compare reachable.litmus --models sc,cpp20 --format csv", 0,
        "\n1:r0=1 1:r1=0,no,yes,yes\n"},
       {"fenceline compare reachable.litmus --models sc,cpp20 --format json | wc -l | grep -x 2", 0, "2"},
       {"fenceline compare good.litmus wrong.litmus --models sc,rc11 --diff", 1, "differ on 1 of 2 tests"},
       {"fenceline compare good.litmus wrong.litmus -o t.md; cat t.md", 0, "subset (-1)"},
       {"fenceline compare reachable.litmus --format html", 0, "The outcome 1:r0=1 /\\ 1:r1=0 is forbidden."},
       {"echo 'acyclic po | rf | co | fr' > bare.cat; fenceline compare good.litmus -m sc,bare.cat", 3,
        "? data race"},
       {"fenceline compare proxy.litmus", 0, "not run"},
       {"fenceline compare proxy.litmus --models ptx,cpp20", 2, "allowed", "proxy.litmus"}});
}

TEST_F(Command, Explains) {
  expect(shell, {{"fenceline explain good.litmus", 0, "Forbidden by the axiom"},
                 {"echo 'acyclic po | rf | co | fr' > bare.cat; fenceline explain good.litmus -m bare.cat", 0,
                  "Forbidden by an axiom (bare.cat, line 1)"},
                 {"fenceline explain wrong.litmus", 1, "reads from b (P0, line 5)"},
                 {"fenceline explain good.litmus --state '1:r0=0'", 0, "is allowed"},
                 {"fenceline explain good.litmus --all", 0, "Execution 3 of 3"},
                 {"fenceline explain good.litmus --format json", 0, R"("allowed":"no")"},
                 {"fenceline explain good.litmus --format dot | dot -Tsvg", 0, "<svg"}});
}

TEST_F(Command, FixesWithADiffAndWritesOnlyWhenAsked) {
  shell.write("hopeless.litmus", "C hopeless\n{}\nP0(int* x) { *x = 1; }\nforall (x=2)\n");
  expect(shell, {{"fenceline fix wrong.litmus", 0, "+  atomic_store_explicit(y, 1, memory_order_release);"},
                 {"fenceline check wrong.litmus", 1, "VIOLATED"},
                 {"fenceline fix wrong.litmus -o new.litmus && fenceline check new.litmus", 0, "holds"},
                 {"fenceline fix wrong.litmus -o - | fenceline check -", 0, "holds", "1 change"},
                 {"fenceline fix good.litmus --weaken --format json", 0, R"("status":"unchanged")"},
                 {"fenceline fix hopeless.litmus -o never.litmus", 1, "CANNOT"},
                 {"test -e never.litmus", 1}});
}

}  // namespace
}  // namespace fenceline
