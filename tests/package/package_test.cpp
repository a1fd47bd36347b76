// Uses the library from outside the checkout, in each way that docs/library.md gives.

#include <gmock/gmock.h>

#include "shell.hpp"

namespace fenceline {
namespace {

using testing::AllOf;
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

  const std::string install = "cmake --install \"$BUILD\" --prefix \"$PWD/prefix\" > /dev/null\n";
  Shell shell;
};

TEST_F(Package, TheExamplesBuildWithFindPackageAndRun) {
  shell.write("one.litmus", "C one\n{}\nP0(int* x) { *x = 1; }\nforall (x=1)\n");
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
}

TEST_F(Package, TheManualsCodeBuildsWithPkgConfigAndRuns) {
  EXPECT_THAT(run(install + R"sh(
    sed -n '/^```cpp$/,/^```$/{/^```/!p}' "$ROOT/docs/library.md" > blocks
    { grep '^#include' blocks; echo 'int main() {'; grep -v '^#include' blocks; echo '}'; } > manual.cpp
    export PKG_CONFIG_PATH=$(find "$PWD/prefix" -name pkgconfig):$PKG_CONFIG_PATH
    ${CXX:-c++} $CXXFLAGS manual.cpp $(pkg-config --cflags --libs fenceline) -o manual
    ./manual)sh"),
              AllOf(HasSubstr("4 states"), HasSubstr("memory_order_release")));
}

TEST_F(Package, FetchContentDragsInNoTestsOrTools) {
  shell.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
    project(user CXX)
    include(FetchContent)
    FetchContent_Declare(fenceline SOURCE_DIR $ENV{ROOT})
    FetchContent_MakeAvailable(fenceline)
    add_subdirectory($ENV{ROOT}/tests/examples examples))");
  EXPECT_THAT(run("cmake -B build > /dev/null; cmake --build build --target help"),
              AllOf(HasSubstr("check_file"), Not(HasSubstr("_tests")), Not(HasSubstr("fenceline_command"))));
}

TEST_F(Package, ThePublicHeadersShowNoOtherLibrary) {
  EXPECT_EQ(
      run(R"(grep -h '^#include' "$ROOT"/src/include/fenceline/* | sed -E '/<(fenceline\/.*|[a-z_]+)>/d')"),
      "");
}

}  // namespace
}  // namespace fenceline
