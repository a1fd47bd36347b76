// One text can mean several things, by the vocabulary of the test and by the tool that it was written for.
// docs/models.md has the rules. They go by what the checks depend on, so the text is first read in our
// dialect.

#include "cat/reading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "cat/compiler.hpp"

namespace fenceline::cat {
namespace {

/// Whether one of `roots` depends on one of these base sets and relations.
bool depends_on(const Model& model, std::vector<NodeId> roots,
                std::initializer_list<std::variant<Tag, Base>> leaves) {
  const std::vector<bool> reached = model.reachable(std::move(roots));
  for (std::size_t id = 0; id < reached.size(); ++id) {
    const Node& node = model.nodes[id];
    if (!reached[id] || node.kind == Node::Kind::Empty || node.has_left()) continue;
    const auto leaf = node.kind == Node::Kind::Tag ? std::variant<Tag, Base>(node.tag) : node.base;
    if (std::ranges::count(leaves, leaf) > 0) return true;
  }
  return false;
}

/// Whether one of `roots` depends on a name that herd7 lacks.
bool needs_our_names(const Model& model, const std::vector<NodeId>& roots) {
  // Linux's `RMW` is defined with `FAILED`.
  return depends_on(model, roots, {Base::RealDependency, Base::Barrier, Base::Awaited, Tag::Global}) ||
         (model.vocabulary != Vocabulary::Linux && depends_on(model, roots, {Tag::Failed}));
}

bool could_herd7_run(const Draft& draft) {
  std::vector<NodeId> checks = nodes_of(draft.model.axioms);
  std::ranges::copy(nodes_of(draft.model.flags), std::back_inserter(checks));
  if (needs_our_names(draft.model, checks)) return false;
  return draft.generates_coherence || (!draft.misfit && !depends_on(draft.model, checks, {Base::Coherence}));
}

Error refusal(const Misfit& misfit, std::string_view why_this_vocabulary) {
  return misfit.place.error(fmt::format("'{}' is not in the {} vocabulary, which {}", misfit.name,
                                        name_of(misfit.vocabulary), why_this_vocabulary));
}

}  // namespace

/// A model's files, and what has been made of them so far.
class Readings {
 public:
  Readings(const std::shared_ptr<const Source>& source, const ModelOptions& options, Origin origin)
      : options_(options), files_(options), root_(files_.add(source, origin)) {}

  /// In the declared vocabulary, or else the one that fits.
  Model first() {
    // The misfit that came latest is the likeliest to be the mistake.
    std::optional<Misfit> latest;
    std::optional<Draft> best;
    for (const Vocabulary vocabulary : vocabularies) {
      const auto is_ruled_out = [&] { return declared().vocabulary.value_or(vocabulary) != vocabulary; };
      if (is_ruled_out()) continue;
      Draft draft = read_in(vocabulary);
      // An included file may have declared another.
      if (is_ruled_out()) continue;
      if (draft.misfit) {
        if (vocabulary == Vocabulary::C) axioms_fit_c_ = !draft.misfit->is_in_axiom;
        if (!latest || draft.misfit->step > latest->step) latest = draft.misfit;
        continue;
      }
      const bool is_named = names_architecture(draft);
      if (is_named ? root_.file.architecture == vocabulary : !has_own_events(vocabulary))
        return finished(std::move(draft));
      if (!best || draft.misses < best->misses) best = std::move(draft);
    }
    if (best) return finished(std::move(*best));
    throw refusal(latest.value(),
                  declared().vocabulary ? "the model declares" : "the names before it belong to");
  }

  [[nodiscard]] bool follows_the_test() const {
    return !declared().vocabulary || declared().takes_any_vocabulary;
  }

  const Model& get(const Model& first, Audience audience) {
    const std::scoped_lock lock(mutex_);
    std::optional<Model>& known = known_[audience];
    if (!known) {
      known = finished(read_for(first, audience));
      known->name = first.name;
    }
    return *known;
  }

 private:
  [[nodiscard]] const Declarations& declared() const { return files_.declarations(); }
  [[nodiscard]] bool names_architecture(const Draft& draft) const {
    return root_.file.architecture && draft.generates_coherence && !declared().vocabulary;
  }

  Draft read(Dialect dialect) { return Compiler::compile(files_, root_, options_, dialect); }

  [[nodiscard]] Dialect dialect_of(const Draft& ours) const {
    const Vocabulary vocabulary = ours.model.vocabulary;
    if (is_of_gpu(vocabulary)) return {vocabulary};
    const bool is_declared = declared().vocabulary || declared().total_coherence ||
                             declared().takes_any_vocabulary || declared().is_herd7s;
    const bool is_herd7s = declared().is_herd7s.value_or(!is_declared && could_herd7_run(ours));
    const std::vector<NodeId> axioms = nodes_of(ours.model.axioms);
    const bool knows_of_halves =
        is_declared ||
        (vocabulary == Vocabulary::C &&
         (needs_our_names(ours.model, axioms) || depends_on(ours.model, axioms, {Base::Rmw, Tag::Rmw})));
    const bool is_whole =
        (vocabulary == Vocabulary::C || vocabulary == Vocabulary::Riscv) && (is_herd7s || !knows_of_halves);
    return {vocabulary, is_herd7s, is_whole ? Dialect::Updates::Whole : Dialect::Updates::Halves};
  }

  Draft read_in(Vocabulary vocabulary, bool has_updates = true) {
    Draft ours = read({vocabulary});
    Dialect dialect = dialect_of(ours);
    // Without updates the two meanings are the same, and the engines know halves better.
    if (!has_updates) dialect.updates = Dialect::Updates::Halves;
    if (!dialect.is_herd7s && dialect.updates == Dialect::Updates::Halves) return ours;
    Draft draft = read(dialect);
    const bool lacks_atomicity = vocabulary == Vocabulary::C && draft.model.has_whole_updates &&
                                 !draft.misfit && !ours.misfit && derive_properties(ours.model).atomicity &&
                                 !derive_properties(draft.model).atomicity;
    if (lacks_atomicity) {
      draft.model.notes.emplace_back(
          "the model is read as herd7 reads it: an update is one event, and rmw is empty. If it counts on "
          "rmw to make updates atomic, add (* fenceline: dialect fenceline *)");
    }
    return draft;
  }

  /// The explorer of real programs follows `hb` only through halves. A model that finds updates by `RMW`
  /// alone would lose them there.
  Draft read_for_programs(const Model& first) {
    Draft halves = read({Vocabulary::C, first.is_herd7s});
    std::vector<NodeId> roots = nodes_of(halves.model.axioms);
    roots.push_back(halves.model.happens_before);
    if (depends_on(halves.model, roots, {Tag::Rmw}) && !depends_on(halves.model, roots, {Base::Rmw}))
      return read_in(Vocabulary::C);
    if (!first.properties.atomicity || derive_properties(halves.model).atomicity) return halves;
    return read({Vocabulary::C, first.is_herd7s, Dialect::Updates::AtomicHalves});
  }

  Draft read_for(const Model& first, Audience audience) {
    if (audience.kind == Audience::Kind::Program) return read_for_programs(first);
    Draft draft = read_in(audience.vocabulary, audience.kind == Audience::Kind::Test);
    if (draft.misfit) {
      throw NotExpressible(refusal(
          *draft.misfit, fmt::format("the test is in: the model is for {}", name_of(first.vocabulary))));
    }
    if (names_architecture(draft) && has_own_events(audience.vocabulary) &&
        root_.file.architecture != audience.vocabulary) {
      throw NotExpressible(root_.source->error(
          {}, fmt::format("the test is for {}, and the first line of the model says that it is for {}",
                          name_of(audience.vocabulary), name_of(*root_.file.architecture))));
    }
    return draft;
  }

  [[nodiscard]] Model finished(Draft draft) const {
    Model& model = draft.model;
    // PTX's own axioms say which writes are ordered. A flag that uses its names changes no execution.
    const bool is_ptx = model.vocabulary == Vocabulary::Ptx && (declared().vocabulary || !axioms_fit_c_);
    model.properties.total_coherence = declared().total_coherence.value_or(!is_ptx);
    model.properties = derive_properties(model);
    model.files = files_.paths();
    return std::move(model);
  }

  ModelOptions options_;
  Files files_;
  const Files::Parsed& root_;
  bool axioms_fit_c_ = true;
  std::mutex mutex_;
  std::map<Audience, std::optional<Model>> known_;
};

Model compile(const std::shared_ptr<const Source>& source, const ModelOptions& options, Origin origin) {
  auto readings = std::make_shared<Readings>(source, options, origin);
  Model model = readings->first();
  if (model.has_whole_updates || readings->follows_the_test()) model.readings = std::move(readings);
  return model;
}

const Model& reading_for(const Model& model, Audience audience) {
  if (model.readings == nullptr) return model;
  if (!has_own_events(audience.vocabulary)) {
    if (model.vocabulary != Vocabulary::C) return model;
    audience.vocabulary = Vocabulary::C;
  } else if (audience.vocabulary != model.vocabulary && !model.readings->follows_the_test()) {
    return model;
  }
  const bool is_as_compiled = audience.vocabulary == model.vocabulary &&
                              (audience.kind == Audience::Kind::Test || !model.has_whole_updates);
  return is_as_compiled ? model : model.readings->get(model, audience);
}

}  // namespace fenceline::cat
