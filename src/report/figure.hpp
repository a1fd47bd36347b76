#pragma once

#include <fenceline/explain.hpp>

#include <optional>
#include <string>
#include <vector>

#include "report/table.hpp"

/// An explanation as a list of captioned executions, which each format renders in its own way.
namespace fenceline::report {

struct Figure {
  Cell title;
  std::vector<std::string> lines;
  /// Both point into the explanation. A heading alone has neither, and only a forbidden candidate has a
  /// reason.
  const Witness* witness = nullptr;
  const Reason* reason = nullptr;
  /// Those of a finding in a real program.
  std::vector<Row> places;
};

/// The worst finding comes first, unless the user has asked about an outcome.
std::vector<Figure> figures(const Explanation& explanation);

/// Those of the findings alone, worst first.
std::vector<Figure> fault_figures(const Result& result);
/// A figure for a terminal, after an empty line.
std::string figure_text(const Figure& figure, bool colour);

/// What the explanation comes to, in a sentence.
Cell headline(const Explanation& explanation);

/// For a GPU test, what `check` says of schedulers, lockstep and subgroup sizes: as a table, and as
/// sentences.
std::vector<Row> hardware_table(const Explanation& explanation);
std::vector<std::string> hardware_lines(const Explanation& explanation);

/// The notes of the explanation and of its result, each once.
std::vector<std::string> notes(const Explanation& explanation);

/// "a", "b", ..., "aa" for the events of threads, and "init x" for an initial write.
std::string event_name(const Witness& witness, std::size_t event);

/// "W x = 1", "fence".
std::string event_action(const Witness::Event& event);

/// "line 7", or "line 7 via 21" inside a call.
std::string event_place(const Witness::Event& event);

/// The write that a read reads from.
std::optional<std::size_t> source_of(const Witness& witness, std::size_t read);

/// "a -hb-> d".
std::string step_arrow(const Witness& witness, const Step& step);

/// The threads' events, one a row, and then what the rows do not show: coherence and the final state.
std::vector<Row> witness_rows(const Witness& witness);

}  // namespace fenceline::report
