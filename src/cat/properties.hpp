#pragma once

namespace fenceline::cat {

struct Model;

/// What the engines and the questions may rely on in a model. A property that cannot be shown is absent, so
/// `false` means "not known". They speak of executions in which `po` orders each thread's events.
struct Properties {
  // These define the candidate executions, or say what the model offers. They are not derived.

  /// `co` orders every two writes to one location.
  bool total_coherence = true;
  /// The model defines `hb`, and `ordered`. A question that needs one is "unknown" without it.
  bool has_happens_before = false;
  bool has_ordered = false;

  // These follow from the axioms.

  /// `po-loc | rf | co | fr` has no cycle.
  bool coherence = false;
  /// Nor does a chain of `rf`, `co` and `fr` lead back to an event that happens before its start.
  bool coherence_with_hb = false;
  /// No write comes between the halves of a read-modify-write: `rmw & (fr; co)` is empty.
  bool atomicity = false;
  /// `po | rf` has no cycle. Each of these three implies the next.
  bool no_load_buffering = false;
  /// `addr | data | ctrl | rf` has no cycle.
  bool no_dependency_cycle = false;
  /// `sdep | rf` has no cycle.
  bool no_thin_air = false;
  /// A consistent execution stays so when it loses events. A search of executions that stop at a loop's bound
  /// proves something of the longer ones only then.
  bool closed_under_removal = false;

  friend bool operator==(const Properties&, const Properties&) = default;
};

/// `model.properties`, with those that follow from the axioms worked out anew.
Properties derive_properties(const Model& model);

/// Whether no chain of `rf`, `co` and `fr` leads back to an event from which `po` and `rf` lead to its start.
/// That is so under TSO and all stronger models. Few checks need to know, so it is not among the
/// `Properties`.
bool is_coherent_with_causes(const Model& model);

}  // namespace fenceline::cat
