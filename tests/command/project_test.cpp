// What a project's CI needs: the flags of its build, and SARIF.

#include <nlohmann/json.hpp>

#include "command/programs.hpp"

namespace fenceline {
namespace {

using nlohmann::json;
using testing::HasSubstr;

using Project = ProgramTest;

TEST_F(Project, ChecksAndMendsWithTheFlagsOfItsBuild) {
  shell.write("include/put.h", "static void put(int* p) { __atomic_store_n(p, VALUE, __ATOMIC_RELAXED); }\n");
  shell.write("tests/test.c", R"(#include <put.h>
#include "../two.h"
int flag, data;
static void send(void) { data = 1; put(&flag); }
static void receive(void) { if (__atomic_load_n(&flag, __ATOMIC_ACQUIRE)) assert(data == 1); }
)");
  shell.write("build/database", R"([{"directory": "HERE/build", "file": "../tests/test.c",
    "command": "cc -I../include -DVALUE=1 -DNDEBUG -O3 -o test.o -c ../tests/test.c"}])");
  EXPECT_EQ(output_of(R"(sed "s|HERE|$PWD|" build/database > build/compile_commands.json)"), "");
  EXPECT_THAT(output_of("fenceline check tests/test.c -p build", 1),
              HasSubstr("fenceline fix tests/test.c -p build"));
  EXPECT_THAT(
      output_of("fenceline fix tests/test.c -p build | git apply && fenceline check tests/test.c -p build"),
      HasSubstr("none fails"));
  EXPECT_THAT(shell.read("include/put.h"), HasSubstr("__ATOMIC_RELEASE"));
}

TEST_F(Project, SarifHasEachFindingAtItsPlaceWithStacksAndThreads) {
  shell.write("my test.c", weak_message);
  EXPECT_EQ(output_of("fenceline check 'my test.c' --ask race -o found.sarif", 1), "");
  const json log = json::parse(shell.read("found.sarif"));
  EXPECT_EQ(log["version"], "2.1.0");
  const json& run = log["runs"][0];
  EXPECT_EQ(run["tool"]["driver"]["rules"][0]["id"], "race");
  EXPECT_EQ(run["invocations"][0]["executionSuccessful"], true);
  ASSERT_EQ(run["results"].size(), 1U);
  const json& race = run["results"][0];
  EXPECT_EQ(race["ruleId"], "race");
  EXPECT_EQ(race["level"], "error");
  EXPECT_THAT(race["message"]["text"].get<std::string>(), HasSubstr("thread 1 writes box.data"));
  const json& place = race["locations"][0]["physicalLocation"];
  EXPECT_EQ(place["artifactLocation"]["uri"], "my%20test.c");
  EXPECT_EQ(place["region"]["startLine"], 4);
  EXPECT_EQ(race["stacks"][0]["frames"][1]["location"]["logicalLocations"][0]["fullyQualifiedName"], "run");
  EXPECT_EQ(race["codeFlows"][0]["threadFlows"].size(), 2U);
}

TEST_F(Project, SarifIsOneLogThatAlsoTellsOfErrorsAndOfWhatIsUnknown) {
  shell.write("racy.c", weak_message);
  shell.write("broken.c", "int main(void) { return nothing; }\n");
  const Shell::Outcome outcome =
      shell.run(R"(fenceline check broken.c racy.c "$ROOT/litmus/c/mp.litmus" --format sarif)");
  EXPECT_EQ(outcome.status, 2);
  const json run = json::parse(outcome.out)["runs"][0];
  EXPECT_EQ(run["results"][0]["ruleId"], "race");
  EXPECT_EQ(run["invocations"][0]["executionSuccessful"], false);
  const json& notifications = run["invocations"][0]["toolExecutionNotifications"];
  EXPECT_THAT(notifications[0]["message"]["text"].get<std::string>(), HasSubstr("undeclared identifier"));
  EXPECT_THAT(notifications[1]["message"]["text"].get<std::string>(), HasSubstr("unknown: "));
}

}  // namespace
}  // namespace fenceline
