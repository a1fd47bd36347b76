#include <fmt/format.h>

#include "commands.hpp"
#include "output.hpp"

namespace fenceline::command {

int run_models(const Arguments& arguments) {
  Output output;
  if (!arguments.models.empty()) {
    output.write(Model::builtin_text(arguments.models.front()));
    return 0;
  }
  for (const std::string& name : Model::builtin_names()) {
    const Model model = Model::builtin(name);
    const std::vector<std::string> variants = model.variants();
    output.write(
        fmt::format("{:<14}{}{}\n", name, model.title(),
                    variants.empty() ? "" : fmt::format(" (variants: {})", fmt::join(variants, ", "))));
  }
  return 0;
}

}  // namespace fenceline::command
