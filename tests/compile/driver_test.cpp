// How files and flags reach the compilers, and what is said of bad input.

#include <cstdlib>

#include "compile/compile.hpp"
#include "compile/database.hpp"
#include "compile/helpers.hpp"

namespace fenceline::compile {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

/// Sets a variable of the environment for a while.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name), before_(setting(name)) {
    setenv(name, value.c_str(), 1);
  }
  ~Variable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

class Driver : public testing::Test, protected Project {
 protected:
  fs::path asserting(const std::string& condition, const std::string& name = "test.c") {
    return write(name, fmt::format("#include <assert.h>\nint main(void) {{ assert({}); }}\n", condition));
  }
};

TEST_F(Driver, DescribesTheProgram) {
  const auto test = fenceline::Test::load(asserting("1", "queue.cc"));
  EXPECT_TRUE(test.is_program());
  EXPECT_EQ(test.name(), "queue");
  EXPECT_EQ(test.language(), Language::Cpp);
  EXPECT_EQ(test.default_model(), "cpp20");
}

TEST_F(Driver, ALitmusTestNeedsNoCompilerWhateverItsName) {
  const Variable clang("FENCELINE_CLANG", "/nowhere");
  const fs::path file =
      write("test.c", "// A comment.\nC one\n{ x = 0; }\nP0(int* x) { *x = 1; }\nexists (x=1)\n");
  EXPECT_FALSE(fenceline::Test::load(file).is_program());
}

TEST_F(Driver, PassesOnFoldersMacrosFlagsAndFiles) {
  write("a folder/one.h", "int one(void);");
  const fs::path file =
      write("test.c", "#include <assert.h>\n#include <one.h>\nint main() { assert(one() + A == B); }");
  ParseOptions options = {.defines = {{"A", "(1 + 1)"}},
                          .include_folders = {path("a folder")},
                          .with = {write("one.ll", "define i32 @one() {\n ret i32 1\n}")},
                          .compiler_flags = {"-DB=3"}};
  EXPECT_EQ(faults_of(file, options), "");
  options.compiler_flags = {"-DB=4"};
  EXPECT_THAT(faults_of(file, options), StartsWith("assert_fails"));
  options.with.push_back(write("again.c", "int one(void) { return 2; }"));
  EXPECT_THAT(faults_of(file, options), HasSubstr("'one' is also defined in"));
}

TEST_F(Driver, NoNameIsTakenForAnOptionOrReachesAShell) {
  const fs::path before = fs::current_path();
  fs::current_path(scratch.path());
  for (const std::string name : {"-o.c", "@list.c", "a b;$(touch made)'\".c"}) {
    asserting("0", name);
    EXPECT_THAT(faults_of(name), AllOf(StartsWith("assert_fails"), HasSubstr(name + ":2")));
  }
  EXPECT_FALSE(fs::exists("made"));
  fs::current_path(before);
}

TEST_F(Driver, PassesOnWhatTheCompilerSays) {
  EXPECT_THAT(faults_of(asserting("nothing")),
              AllOf(HasSubstr("test.c:2:"), HasSubstr("undeclared identifier 'nothing'")));
  EXPECT_THAT(faults_of(write("test.rs", "fn main() { nothing }")), HasSubstr("cannot find value `nothing`"));
  EXPECT_THAT(faults_of(path("absent.c")), HasSubstr("absent.c: error: cannot read the file"));
  EXPECT_THAT(faults_of(write("empty.c", "")), HasSubstr("no function 'main'"));
  EXPECT_THAT(faults_of(asserting("1"), {.with = {write("notes.txt", "")}}),
              HasSubstr("its name must end in"));
}

TEST_F(Driver, NamesWhatIsMissing) {
  const fs::path file = asserting("1");
  {
    const Variable library("FENCELINE_LIBLLVM", "/nowhere.so");
    EXPECT_THAT(faults_of(file), HasSubstr("cannot load LLVM's library"));
  }
  const std::string clang = fs::absolute(find_clang(scratch).program);
  const Variable search("PATH", "/nowhere");
  {
    const Variable none("FENCELINE_CLANG", "");
    EXPECT_THAT(faults_of(file), HasSubstr("install the package clang"));
  }
  const Variable chosen("FENCELINE_CLANG", clang);
  const Variable none("FENCELINE_RUSTC", "");
  const Variable cargo("CARGO_HOME", "/nowhere");
  EXPECT_THAT(faults_of(write("test.rs", "fn main() {}")), HasSubstr("install the package rustc"));
}

TEST_F(Driver, RefusesInvalidIr) {
  EXPECT_THAT(faults_of(write("a.ll", "define i32 @main() {\n  frobnicate\n}")),
              HasSubstr("a.ll:2:3: error: invalid LLVM IR"));
  const std::string circular =
      "define i32 @main() {\n  %a = add i32 %b, 1\n  %b = add i32 %a, 1\n  ret i32 %b\n}\n";
  EXPECT_THAT(faults_of(write("b.ll", circular)), HasSubstr("does not dominate"));
  // With this flag, LLVM's parser itself ends the process.
  const std::string flag = "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n";
  EXPECT_THAT(faults_of(write("c.ll", circular + flag)), HasSubstr("invalid LLVM IR"));
  EXPECT_THAT(faults_of(write("d.ll", "target datalayout = \"e-p:32:32\"")), HasSubstr("only 64-bit"));
}

TEST_F(Driver, SurvivesDamagedBitcode) {
  run(find_clang(scratch).program, {"-g", "-emit-llvm", "-c", asserting("1"), "-o", path("whole.bc")});
  const std::string whole = read_file(path("whole.bc"));
  EXPECT_EQ(faults_of(path("whole.bc")), "");
  EXPECT_THAT(faults_of(write("short.bc", whole.substr(0, whole.size() / 2))), HasSubstr("invalid LLVM IR"));
  for (std::size_t at = 40; at < whole.size(); at += whole.size() / 8) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(~damaged[at]);
    faults_of(write("damaged.bc", damaged));
  }
}

TEST_F(Driver, LeavesNoFilesAndNeedsNoCache) {
  fs::create_directory(path("temporary"));
  const Variable temporary("TMPDIR", path("temporary"));
  {
    const Variable cache("XDG_CACHE_HOME", write("not a folder", ""));
    EXPECT_EQ(faults_of(asserting("1")), "");
  }
  const Variable cache("XDG_CACHE_HOME", path("cache"));
  EXPECT_THAT(faults_of(asserting("(")), HasSubstr("error"));
  EXPECT_EQ(faults_of(asserting("1")), "");
  for (const fs::directory_entry& entry : fs::directory_iterator(path("cache/fenceline")))
    fs::resize_file(entry, 1000);
  EXPECT_EQ(faults_of(asserting("1")), "");
  EXPECT_TRUE(fs::is_empty(path("temporary")));
}

TEST_F(Driver, CompilesReplacementsInPlaceOfFiles) {
  const auto faults = [&](const fs::path& file, const Replacements& replacements) {
    return faults_of(fenceline::Test(std::make_shared<const Program>(load_program(file, {}, replacements))));
  };
  const fs::path header = write("parts/limit.h", "#include <assert.h>\nstatic void f(void) { assert(1); }");
  const fs::path c = write("test.c", "#include \"parts/limit.h\"\nint main(void) { f(); }");
  EXPECT_THAT(faults(c, {{header, "#include <assert.h>\n\nstatic void f(void) { assert(0); }"}}),
              HasSubstr("limit.h:3"));
  EXPECT_EQ(faults(c, {}), "");
  const fs::path module = write("limit/mod.rs", "pub fn f() {}");
  const fs::path rust = write("test.rs", "mod limit;\nfn main() { limit::f() }");
  EXPECT_THAT(faults(rust, {{module, "\npub fn f() { panic!() }"}}), HasSubstr("mod.rs:2"));
}

TEST_F(Driver, TakesTheFlagsOfABuildButKeepsAssertions) {
  write("include/limit.h", "");
  const fs::path file = write(
      "src/test.c", "#include <assert.h>\n#include <limit.h>\nint main() { assert(sizeof NAME != 4); }");
  write("build/compile_commands.json", fmt::format(R"([
    {{"directory": "{0}", "file": "../other.c", "arguments": ["cc", "-DNAME=1L"]}},
    {{"directory": "{0}", "file": "../src/test.c",
      "command": "gcc -I../include -DNAME=\"\\\"a b\\\"\" -O3 -DNDEBUG -fno-tree-vrp -MF a.d -o a.o -c test.c"}}])",
                                                   path("build").string()));
  EXPECT_THAT(faults_of(file, {.build_folder = path("build")}), StartsWith("assert_fails"));
  EXPECT_THAT(flags_from_database(path("build"), path("other.c")), ElementsAre("-DNAME=1L"));
  EXPECT_EQ(flags_from_database(path("build"), path("src/new.c")), flags_from_database(path("build"), file));
  EXPECT_THAT(faults_of(asserting("1", "a.cpp"), {.build_folder = path("build")}),
              HasSubstr("has no entry for"));
  EXPECT_THAT(faults_of(file, {.build_folder = path("src")}), HasSubstr("CMAKE_EXPORT_COMPILE_COMMANDS"));
  write("build/compile_commands.json", "[{\"file\": 1}]");
  EXPECT_THAT(faults_of(file, {.build_folder = path("build")}), HasSubstr("no compilation database"));
}

TEST(Commands, SplitAsInAShell) {
  EXPECT_THAT(split_command(R"( a\ b  'c "d' "e\"\n"f '' $g)"),
              ElementsAre("a b", "c \"d", "e\"\\nf", "", "$g"));
}

}  // namespace
}  // namespace fenceline::compile
