#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

namespace fenceline {

inline std::string file_text(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// A temporary folder in which to run commands as a user would, with the built programs on the PATH.
/// `$ROOT` is the checkout and `$BUILD` the build folder.
class Shell {
 public:
  struct Outcome {
    int status = 0;
    std::string out;
    std::string err;
  };

  Shell() {
    std::string name = (std::filesystem::temp_directory_path() / "fenceline-test-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
    home_ = name;
    std::filesystem::create_directory(home_ / "work");
    setenv("ROOT", FENCELINE_ROOT, 1);
    setenv("BUILD", FENCELINE_BUILD, 1);
  }
  ~Shell() { std::filesystem::remove_all(home_); }
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((home_ / "work" / name).parent_path());
    std::ofstream(home_ / "work" / name) << text;
  }

  [[nodiscard]] std::string read(const std::string& name) const { return file_text(home_ / "work" / name); }

  [[nodiscard]] Outcome run(const std::string& script) const {
    std::ofstream(home_ / "script") << "cd work; PATH=$BUILD/bin:$PATH\n" << script << '\n';
    setenv("SHELL_HOME", home_.c_str(), 1);
    const int status = std::system("cd \"$SHELL_HOME\" && bash -o pipefail script < /dev/null > out 2> err");
    return {WEXITSTATUS(status), file_text(home_ / "out"), file_text(home_ / "err")};
  }

 private:
  std::filesystem::path home_;
};

}  // namespace fenceline
