#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands.hpp"
#include "output.hpp"

namespace fenceline::command {

void run_models(const Arguments& arguments) {
  Output output;
  if (!arguments.models.empty()) {
    output.write(Model::builtin_text_with_includes(arguments.models.front()));
    return;
  }
  for (const std::string& name : Model::builtin_names()) {
    const Model model = Model::builtin(name);
    const std::vector<std::string> variants = model.variants();
    output.write(
        fmt::format("{:<14}{}{}\n", name, model.title(),
                    variants.empty() ? "" : fmt::format(" (variants: {})", fmt::join(variants, ", "))));
  }
}

}  // namespace fenceline::command
