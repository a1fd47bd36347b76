#include <fenceline/error.hpp>
#include <fenceline/translate.hpp>

#include <algorithm>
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
  const Language language =
      std::ranges::find(translation_targets, arguments.target, &TranslationTarget::name)->language;
  const TranslatedTest translated = translate(inputs.load(0), language);
  Output output(arguments.output);
  output.write(translated.test.text());
  output.commit();
}

}  // namespace fenceline::command
