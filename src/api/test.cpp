#include <fenceline/test.hpp>

#include "compile/compile.hpp"
#include "parse/parse.hpp"

namespace fenceline {

Test Test::parse(std::string_view text, const ParseOptions& options) {
  compile::refuse_launch(options.file, options, "a litmus test has its own threads");
  return Test(std::make_shared<const Program>(
      parse::parse_test(std::make_shared<const Source>(options.file, std::string(text)), options)));
}

Test Test::load(const std::filesystem::path& path, const ParseOptions& options) {
  if (compile::language_of(path) && !parse::is_litmus_test(path))
    return Test(std::make_shared<const Program>(compile::load_program(path, options)));
  compile::refuse_launch(path, options, "a litmus test has its own threads");
  return Test(std::make_shared<const Program>(parse::parse_test(
      std::make_shared<const Source>(Source::read(path)), {path.string(), options.defines})));
}

const std::string& Test::name() const { return program_->name; }
const std::string& Test::file() const { return program_->source->name(); }
const std::string& Test::text() const { return program_->source->text(); }
Language Test::language() const { return program_->language; }
bool Test::is_program() const { return program_->is_real(); }

std::string Test::default_model() const { return std::string(program_->traits.default_model); }

}  // namespace fenceline
