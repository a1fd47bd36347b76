#include "explore/model/guide.hpp"

namespace fenceline::explore {

Guide::Guide(const cat::Model& asked) : asked_(asked) {
  if (!stands_in_for(asked)) return;
  const std::string file = asked.vocabulary == Vocabulary::X86 ? "tso.cat" : "cpp20.cat";
  stand_in_.emplace(
      cat::compile(std::make_shared<const Source>(file, std::string(cat::library_file(file).value())), {}));
}

bool Guide::stands_in_for(const cat::Model& asked) {
  return is_of_cpu(asked.vocabulary) && asked.origin == cat::Origin::Library;
}

}  // namespace fenceline::explore
