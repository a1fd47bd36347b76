// Uses the library from outside the checkout, in each way that docs/library.md gives.

#include <gmock/gmock.h>

#include "shell.hpp"

namespace fenceline {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Package : public testing::Test {
 protected:
  /// The output of a script that must succeed.
  [[nodiscard]] std::string run(const std::string& script) const {
    const Shell::Outcome outcome = shell.run("set -e\n" + script);
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return outcome.out;
  }

  /// Nothing may depend on where the prefix was first put.
  const std::string install =
      "cmake --install \"$BUILD\" --prefix \"$PWD/first\" > /dev/null; mv first prefix\n";
  Shell shell;
};

TEST_F(Package, TheExamplesBuildWithFindPackageAndRun) {
  shell.write("one.litmus", "C one\n{}\nP0(int* x) { *x = 1; }\nforall (x=1)\n");
  shell.write("racy.cpp", R"(#include <thread>
    int count;
    int main() {
      std::thread other([] { count = 1; });
      count = 2;
      other.join();
    })");
  EXPECT_THAT(run(install + R"(
    cmake -S "$ROOT/tests/examples" -B build -DCMAKE_PREFIX_PATH="$PWD/prefix"
    cmake --build build
    build/check_file one.litmus
    build/transformation
    prefix/bin/fenceline check one.litmus --model prefix/share/fenceline/models/sc.cat)"),
              AllOf(HasSubstr("one  (cpp20)"), HasSubstr("below a relaxed store adds nothing\n"),
                    HasSubstr("below a release store adds 1:seen=1 1:value=0\n"),
                    HasSubstr("above a relaxed load adds nothing\n"),
                    HasSubstr("above an acquire load adds 1:seen=1 1:value=0\n"), HasSubstr("sc.cat)")));
  for (const std::string checker : {"prefix/bin/fenceline check", "build/check_file"}) {
    const Shell::Outcome outcome = shell.run(checker + " racy.cpp");
    EXPECT_EQ(outcome.status, 1) << checker << '\n' << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("thread 1 writes count (racy.cpp:4)")) << checker;
  }
}

TEST_F(Package, TheManualsCodeBuildsWithPkgConfigAndRuns) {
  EXPECT_THAT(run(install + R"sh(
    sed -n '/^```cpp$/,/^```$/{/^```/!p}' "$ROOT/docs/library.md" > blocks
    { grep '^#include' blocks; echo 'int main() {'; grep -v '^#include' blocks; echo '}'; } > manual.cpp
    export PKG_CONFIG_PATH=$(find "$PWD/prefix" -name pkgconfig):$PKG_CONFIG_PATH
    ${CXX:-c++} $CXXFLAGS manual.cpp $(pkg-config --cflags --libs fenceline) -o manual
    cp -r "$ROOT/docs/examples" .
    ./manual)sh"),
              AllOf(HasSubstr("4 states"), HasSubstr("memory_order_release"),
                    HasSubstr("ring.h:21 in ring_pop"), HasSubstr("+++ ./examples/ring.h")));
}

TEST_F(Package, AddsCTestTestsWithTheSettingsOfTheirTargets) {
  shell.write("my project/CMakeLists.txt", R"cmake(cmake_minimum_required(VERSION 3.22)
    project(user C CXX)
    find_package(fenceline REQUIRED)
    enable_testing()
    add_library(flag flag.c)
    target_include_directories(flag PUBLIC "my headers")
    foreach(order RELEASE RELAXED)
      add_executable(${order} test.cpp)
      target_link_libraries(${order} PRIVATE flag)
      target_compile_definitions(${order} PRIVATE "ORDER=(__ATOMIC_${order} + 0)" [[WORD="a\\b"]])
      target_compile_options(${order} PRIVATE -Wlogical-op -Werror -funsigned-char)
      set_target_properties(${order} PROPERTIES CXX_STANDARD 14)
    endforeach()
    fenceline_add_test(RELEASE WITH flag)
    fenceline_add_test(RELAXED WITH flag)
    fenceline_add_test(RELAXED NAME no-hang WITH flag ARGS --ask hang))cmake");
  shell.write("my project/my headers/flag.h", "int is_set(int* flag);\n");
  shell.write("my project/flag.c",
              "int is_set(int* new) { return __atomic_load_n(new, __ATOMIC_ACQUIRE); }\n");
  shell.write("my project/test.cpp", R"(#include <pthread.h>
    extern "C" {
    #include <flag.h>
    }
    static_assert(__cplusplus == 201402 && char(-1) > 0, "the settings are the target's");
    static_assert(sizeof WORD == 4, "quotes and backslashes arrive as they are");
    int flag, data;
    void* send(void*) { data = 1; __atomic_store_n(&flag, 1, ORDER); return nullptr; }
    int main() {
      pthread_t other;
      pthread_create(&other, nullptr, send, nullptr);
      if (is_set(&flag)) data = 2;
      pthread_join(other, nullptr);
    })");
  EXPECT_THAT(
      run(install + R"(
    cmake -S "my project" -B build -DCMAKE_PREFIX_PATH="$PWD/prefix" > /dev/null
    ! ctest --test-dir build --output-on-failure -L fenceline)"),
      AllOf(ContainsRegex("fenceline.RELEASE [. ]+Passed"), ContainsRegex("fenceline.RELAXED [.*]+Failed"),
            ContainsRegex("no-hang [. ]+Passed"), HasSubstr("thread 1 writes data (test.cpp:8)")));
}

/// Defines the shell function `project PAGE N`, which makes a project of the Nth CMake block of a page.
const std::string project_of_block = R"sh(
  project() {
    echo 'cmake_minimum_required(VERSION 3.22)
      project(user C CXX)' > CMakeLists.txt
    awk -v wanted=$2 '/^```/ { inside = $0 == "```cmake" && ++count == wanted; next } inside' "$ROOT/docs/$1" >> CMakeLists.txt
    cp "$ROOT"/docs/examples/ring* .
    cp "$ROOT/tests/examples/check_file.cpp" mine.cpp
  }
)sh";

TEST_F(Package, TheManualsProjectFindsThePackage) {
  EXPECT_THAT(run(install + project_of_block + R"(project library.md 1
    cmake -B build -DCMAKE_PREFIX_PATH="$PWD/prefix" > /dev/null
    cmake --build build --target help)"),
              HasSubstr("mine"));
}

TEST_F(Package, TheManualsCTestTestFindsItsRace) {
  EXPECT_THAT(run(install + project_of_block + R"(project ci.md 1
    cmake -B build -DCMAKE_PREFIX_PATH="$PWD/prefix" > /dev/null
    ! ctest --test-dir build --output-on-failure)"),
              AllOf(ContainsRegex("fenceline.ring_test [.*]+Failed"), ContainsRegex("data race +RACE")));
}

TEST_F(Package, TheManualsFetchContentDragsInNoTestsOrTools) {
  EXPECT_THAT(run(project_of_block + R"(project library.md 2
    cmake -B build -DFENCELINE_URL="file://$ROOT" -DFETCHCONTENT_SOURCE_DIR_FENCELINE="$ROOT" > /dev/null
    cmake --build build --target help)"),
              AllOf(HasSubstr("mine"), HasSubstr("fenceline_api"), Not(HasSubstr("_tests")),
                    Not(HasSubstr("fenceline_command"))));
}

TEST_F(Package, ThePublicHeadersShowNoOtherLibrary) {
  EXPECT_EQ(
      run(R"(grep -h '^#include' "$ROOT"/src/include/fenceline/* | sed -E '/<(fenceline\/.*|[a-z_]+)>/d')"),
      "");
}

}  // namespace
}  // namespace fenceline
