#pragma once

#include <map>
#include <set>

#include "graph/path.hpp"

// What the unroller needs to know about the places where a thread's branches part and join.
namespace fenceline::graph {

/// Where a lane in lockstep may wait for the other lanes of its subgroup. See `ParkingPlace`.
struct ParkingPlaces {
  /// The branches inside whose arms a lane can get stuck, and where those arms rejoin.
  std::set<std::size_t> branches;
  std::set<std::size_t> joins;
  /// The lanes of the subgroup run different code, so they may wait at its start and at its end.
  bool at_both_ends = false;
};

ParkingPlaces parking_places_of(const LoweredProgram& lowered, ThreadId thread);

/// Keeps `Path::control` up to date. In most languages a control dependency lasts to the end of the thread.
/// Where it ends as the arms of its branch join, each such join has a slot in `Path::sources`, past those of
/// the registers, for the reads that its branches depend on.
class ControlDependencies {
 public:
  ControlDependencies(const LoweredProgram& lowered, ThreadId thread);

  /// How many slots it needs.
  [[nodiscard]] std::size_t slots() const { return slot_of_join_.size(); }
  /// Makes what follows the branch at `at` depend on `deciders`.
  void begin(Path& path, const Sources& deciders, std::size_t at, Terms& terms) const;
  /// Drops the dependencies on the branches whose arms join at `at`.
  void end(Path& path, std::size_t at, Terms& terms) const;

 private:
  const Flow& flow_;
  std::map<std::size_t, std::size_t> slot_of_join_;
};

}  // namespace fenceline::graph
