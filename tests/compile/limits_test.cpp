// Programs that never end, or that ask for too much.

#include "compile/helpers.hpp"

namespace fenceline::compile {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

/// Each case is the body of a function on line 4, which a second thread runs.
class Runaway : public testing::Test, protected Project {
 protected:
  fs::path program(const std::string& body) {
    return write("test.c", fmt::format("#include <pthread.h>\n#include <stdlib.h>\n#include <string.h>\n"
                                       "void* run(void* given) {{ {} return 0; }}\n"
                                       "int main() {{ pthread_t t; pthread_create(&t, 0, run, 0); }}\n",
                                       body));
  }
};

TEST_F(Runaway, IsUnknownWithItsLineAndTheCause) {
  for (const auto& [body, cause] : {
           std::pair("run(given);", "nests more than 10000 calls"),
           {"*(char*)malloc(1UL << 40) = 1;", "more than the limit of 268435456"},
           {"for (unsigned long i = 1; i != 0; ++i) {}", "instructions on its own"},
           {"pthread_t t; pthread_create(&t, 0, run, 0);", "the limit of 61 threads"},
       })
    EXPECT_THAT(faults_of(program(body)),
                AllOf(StartsWith("unknown"), HasSubstr("test.c:4"), HasSubstr(cause)));
}

TEST_F(Runaway, AnEmptyLoopHangs) {
  EXPECT_EQ(check(fenceline::Test::load(program("for (;;) {}")), Model::builtin("cpp20")).hang, Verdict::Yes);
}

TEST_F(Runaway, StopsAtTheLimitOfMemory) {
  const Result result = check(fenceline::Test::load(program("for (;;) memset(malloc(1 << 20), 1, 1 << 20);")),
                              Model::builtin("cpp20"), {.max_memory = 600 << 20});
  EXPECT_TRUE(result.has_unknown());
  EXPECT_THAT(result.notes, testing::Contains(HasSubstr("ran out of memory")));
}

TEST_F(Runaway, CannotTouchTheMachine) {
  const fs::path victim = write("victim", "");
  EXPECT_THAT(faults_of(program(fmt::format("int unlink(const char*); unlink(\"{}\");", victim.string()))),
              HasSubstr("'unlink' is defined outside the program"));
  EXPECT_TRUE(fs::exists(victim));
}

}  // namespace
}  // namespace fenceline::compile
