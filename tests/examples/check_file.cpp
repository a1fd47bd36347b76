// Checks a litmus test under the model of its own language.
//
//     check_file lock.litmus

#include <fenceline/fenceline.hpp>

#include <iostream>

int main(int count, char** words) {
  if (count != 2) {
    std::cerr << "usage: check_file TEST\n";
    return 2;
  }
  try {
    const auto test = fenceline::Test::load(words[1]);
    const auto model = fenceline::Model::builtin(test.default_model());
    fenceline::Options options;
    options.timeout = std::chrono::seconds(60);
    const fenceline::Result result = fenceline::check(test, model, options);
    std::cout << fenceline::to_text(result);
    return result.has_violation() ? 1 : result.has_unknown() ? 3 : 0;
  } catch (const fenceline::Error& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
