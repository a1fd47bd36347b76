#include "explore/model/guide.hpp"

namespace fenceline::explore {
namespace {

cat::Model builtin_model(const std::string& file) {
  return cat::compile(std::make_shared<const Source>(file, std::string(cat::library_file(file).value())), {});
}

}  // namespace

const cat::Model& guide_for(const cat::Model& model) {
  if (!is_of_cpu(model.vocabulary) || model.origin != cat::Origin::Library) return model;
  if (model.vocabulary == Vocabulary::X86) {
    static const cat::Model tso = builtin_model("tso.cat");
    return tso;
  }
  static const cat::Model cpp20 = builtin_model("cpp20.cat");
  return cpp20;
}

}  // namespace fenceline::explore
