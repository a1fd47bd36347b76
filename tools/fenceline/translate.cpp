#include <fenceline/error.hpp>
#include <fenceline/translate.hpp>

#include <filesystem>

#include "commands.hpp"
#include "inputs.hpp"
#include "output.hpp"
#include "overwrite.hpp"

namespace fenceline::command {

void run_translate(const Arguments& arguments) {
  std::error_code ignored;
  if (std::filesystem::is_directory(arguments.paths.front(), ignored))
    throw Error("translate takes one test, and this is a folder", {arguments.paths.front()});
  Inputs inputs(arguments);
  ModelCache models(arguments);
  refuse_overwriting(arguments, inputs, models);
  const std::map<std::string, Language> languages = {{"ptx", Language::Ptx},     {"vulkan", Language::Vulkan},
                                                     {"x86", Language::X86},     {"arm", Language::AArch64},
                                                     {"riscv", Language::Riscv}, {"power", Language::Power}};
  const TranslatedTest translated = translate(inputs.load(0), languages.at(arguments.target));
  Output output(arguments.output);
  output.write(translated.test.text());
  output.commit();
}

}  // namespace fenceline::command
