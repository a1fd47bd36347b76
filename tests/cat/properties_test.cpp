// What is derived from a model's axioms, and what it declares.

#include <gmock/gmock.h>
#include <fenceline/fenceline.hpp>

#include "cat/model.hpp"

namespace fenceline {
namespace {

/// The names of the derived properties that a model has, but for closure under removal.
std::string shown(const Model& model) {
  const cat::Properties& properties = model.compiled().properties;
  std::string text;
  for (const auto& [name, holds] : {std::pair("coherence", properties.coherence),
                                    {"atomicity", properties.atomicity},
                                    {"po-rf", properties.no_load_buffering},
                                    {"dependencies", properties.no_dependency_cycle},
                                    {"thin-air", properties.no_thin_air}}) {
    if (holds) text.append(text.empty() ? "" : " ").append(name);
  }
  return text;
}

using Cases = std::vector<std::pair<std::string, std::string>>;

TEST(Properties, CoherenceWithCausesTakesTsoOrMore) {
  for (const auto& [name, holds] : {std::pair("sc", true), {"tso", true}, {"rc11", false}, {"cpp20", false}})
    EXPECT_EQ(is_coherent_with_causes(Model::builtin(name).compiled()), holds) << name;
  const Model partial_store_order =
      Model::parse("acyclic po-loc | rf | co | fr\nacyclic [R]; po | rfe | co | fr");
  EXPECT_FALSE(is_coherent_with_causes(partial_store_order.compiled()));
}

TEST(Properties, OfTheBuiltInModels) {
  for (const auto& [name, properties] : Cases{
           {"sc", "coherence atomicity po-rf dependencies thin-air"},
           {"tso", "coherence atomicity po-rf dependencies thin-air"},
           {"rc11", "coherence atomicity po-rf dependencies thin-air"},
           {"cpp20", "coherence atomicity thin-air"},
           {"cpp20-strict", "coherence atomicity thin-air"},
           {"ptx", "thin-air"},
           {"vulkan", ""},
       }) {
    SCOPED_TRACE(name);
    const Model model = Model::builtin(name);
    EXPECT_EQ(shown(model), properties);
    EXPECT_TRUE(model.compiled().properties.closed_under_removal);
    EXPECT_TRUE(model.compiled().properties.has_happens_before && model.compiled().properties.has_ordered);
    EXPECT_EQ(model.compiled().properties.total_coherence, name != "ptx");
    EXPECT_EQ(Model::parse(Model::builtin_text_with_includes(name)).compiled().properties,
              model.compiled().properties);
  }
}

TEST(Properties, FollowFromWhatTheAxiomsMean) {
  for (const auto& [text, properties] : Cases{
           {"acyclic po-loc | rf | co | fr", "coherence"},
           {"irreflexive po; (rf | co | fr)+", "coherence"},
           {"acyclic po-loc | rf | co", ""},
           {"acyclic (po-loc \\ (R * R)) | rf | co | fr", ""},
           {"acyclic po-loc | rf | co | fr\nempty rmw & (fre; coe)", "coherence atomicity"},
           {"empty rmw & (fre; coe)", ""},
           {"acyclic po; rf", "po-rf dependencies thin-air"},
           {"let rec before = po | rf | before; before\nirreflexive before", "po-rf dependencies thin-air"},
           {"let before = (po | rf)+\nirreflexive before; co?", "po-rf dependencies thin-air"},
           {"irreflexive po | rf", ""},
           {"acyclic po | rfe", ""},
           {"acyclic [A]; po | rf", ""},
           {"acyclic (po \\ fencerel(F)) | rf", ""},
           {"acyclic addr | data | ctrl | rf", "dependencies thin-air"},
           {"acyclic addr | data | rf", ""},
           {"acyclic sdep | rf", "thin-air"},
           {"acyclic sdep | rfe", ""},
           {"~acyclic po | rf", ""},
           {"flag ~empty (sdep | rf)+ & id as self-justifying", ""},
       }) {
    EXPECT_EQ(shown(Model::parse("(* fenceline: dialect fenceline *)" + text)), properties) << text;
  }
}

TEST(Properties, AnAxiomThatNeedsAnEventIsNotClosedUnderRemoval) {
  for (const char* text : {"~empty F", "empty W \\ domain(rf)", "acyclic co \\ (co; co) | po"})
    EXPECT_FALSE(Model::parse(text).compiled().properties.closed_under_removal) << text;
}

TEST(Properties, RelationsThatQuestionsNeed) {
  const auto properties = [](const char* text) { return Model::parse(text).compiled().properties; };
  EXPECT_TRUE(properties("let hb = po").has_happens_before);
  EXPECT_FALSE(properties("let before = po").has_happens_before);
  EXPECT_FALSE(properties("let hb = W").has_happens_before);
  EXPECT_TRUE(properties("let ordered = ordered").has_ordered);
  EXPECT_FALSE(properties("let hb = po").has_ordered);
}

TEST(Vocabulary, IsDeclaredOrFollowsFromTheNamesInUse) {
  using enum Vocabulary;
  for (const auto& [text, vocabulary, total] : std::vector<std::tuple<std::string, Vocabulary, bool>>{
           {"acyclic po", C, true},
           {"let unused = CON\nlet other = SEMAV\nempty A", C, true},
           {"let used = CON\nempty used", Ptx, false},
           {"acyclic po\nflag ~empty CON as constant", Ptx, true},
           {"let rec a = swg | b and b = a; a\nacyclic a", Vulkan, true},
           {"let Consume = try CON with emptyset\nempty Consume & A", C, true},
           {"(* fenceline: vocabulary PTX *)\nacyclic po", Ptx, false},
           {"(* fenceline: vocabulary Vulkan *) (*fenceline:coherence partial*) acyclic po", Vulkan, false},
           {"empty CON (* fenceline: coherence total *)", Ptx, true},
           {"(* (* fenceline: vocabulary PTX *) *)\n// (* fenceline: vocabulary PTX *)\nacyclic po", C, true},
       }) {
    const Model model = Model::parse(text);
    EXPECT_EQ(model.compiled().vocabulary, vocabulary) << text;
    EXPECT_EQ(model.compiled().properties.total_coherence, total) << text;
  }
}

}  // namespace
}  // namespace fenceline
