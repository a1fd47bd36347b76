// Programs that run both natively and in fenceline, which must compute the same.

#include "compile/helpers.hpp"
#include "compile/random_c.hpp"

namespace fenceline::compile {
namespace {

const fs::path native_folder = FENCELINE_ROOT "/tests/compile/native";

class Native : public testing::Test {
 protected:
  void build_with_clang(const fs::path& file) {
    const bool is_cpp = file.extension() == ".cpp";
    Words words = {file, digest_object(), "-o", program_, "-lm"};
    if (is_cpp) words.insert(words.end(), {"-std=c++20", "-lstdc++"});
    run_clang(words);
  }

  void run_clang(Words words) {
    words.insert(words.end(), {"-w", "-fwrapv", "-I", native_folder});
#ifdef __x86_64__
    words.emplace_back("-mcx16");
#endif
    project_.run(clang_, words);
  }

  fs::path digest_object() {
    project_.run(clang_, {"-c", native_folder / "digest.c", "-o", project_.path("digest.o")});
    return project_.path("digest.o");
  }

  /// Of the file, if it does not compute what the native program does.
  std::string differences(const fs::path& file) {
    return faults_of(file, {.defines = {{"EXPECTED", project_.run(program_, {})}},
                            .include_folders = {native_folder},
                            .with = {native_folder / "digest.c"},
                            .compiler_flags = file.extension() == ".c" ? Words{"-fwrapv"} : Words{}});
  }

  /// An optimiser makes other instructions of the same source.
  fs::path optimised(const fs::path& file) {
    fs::path bitcode = project_.path("optimised.bc");
    run_clang({"-O2", "-fno-jump-tables", "-emit-llvm", "-c", file, "-o", bitcode});
    return bitcode;
  }

  Project project_;
  fs::path clang_ = find_clang(project_.scratch).program;
  fs::path program_ = project_.path("program");
};

class NativeFile : public Native, public testing::WithParamInterface<const char*> {};

TEST_P(NativeFile, ComputesTheSame) {
  const fs::path file = native_folder / GetParam();
  build_with_clang(file);
  EXPECT_EQ(differences(file), "");
  if (file.extension() == ".c") {
    EXPECT_EQ(differences(optimised(file)), "");
  }
}

INSTANTIATE_TEST_SUITE_P(All, NativeFile,
                         testing::Values("integers.c", "floats.c", "calls.c", "atomics.c", "objects.cpp",
                                         "optimised.ll"));

TEST_F(Native, RustComputesTheSame) {
  const fs::path file = native_folder / "library.rs";
  project_.run(
      find_rustc(project_.scratch).program,
      {"--edition=2021", file, "-Clink-arg=" + digest_object().string(), "-Clink-arg=-lc", "-o", program_});
  EXPECT_EQ(differences(file), "");
}

TEST_F(Native, RandomProgramsComputeTheSame) {
  const auto seed = std::stoul(setting("FENCELINE_SEED").value_or("1"));
  const auto rounds = std::stoul(setting("FENCELINE_ROUNDS").value_or("3"));
  for (auto own = seed; own < seed + rounds; ++own) {
    const fs::path file = project_.write("random.c", random_c_program(own));
    build_with_clang(file);
    ASSERT_EQ(differences(file), "") << "seed " << own;
    ASSERT_EQ(differences(optimised(file)), "") << "seed " << own;
  }
}

}  // namespace
}  // namespace fenceline::compile
