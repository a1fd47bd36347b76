#pragma once

#include "machine/process/set_up.hpp"

namespace fenceline::explore {

/// The user's words for the memory of a traced process.
class Names {
 public:
  Names(const machine::SetUp& set_up, const machine::Process& process)
      : set_up_(set_up), image_(set_up.image), process_(process) {}

  /// "ring.slots_[1]", or on the heap "node.next". Where there are several nodes, "node#2.next".
  [[nodiscard]] std::string of_bytes(const machine::Body* body, machine::Address address,
                                     std::size_t size) const;
  [[nodiscard]] std::string of_object(const machine::Body& body) const;
  /// Of the value of a cell: "-1", "0.5" or "&node". Empty if the unsigned number will do.
  [[nodiscard]] std::string of_value(const machine::Claim& cell, std::uint64_t value) const;

 private:
  struct Named {
    std::string name;
    machine::TypeId type = machine::no_id;
  };

  /// "#2", or nothing if the object is the only one of its type.
  [[nodiscard]] std::string number_of(const machine::Body& body) const;
  [[nodiscard]] std::string type_name_of(const machine::Body& body) const;
  [[nodiscard]] Named look_up(const machine::Body& body, std::uint64_t offset, std::uint64_t size) const;
  [[nodiscard]] Named look_up_on_heap(const machine::Body& body, std::uint64_t offset,
                                      std::uint64_t size) const;

  const machine::SetUp& set_up_;
  const machine::Image& image_;
  const machine::Process& process_;
  /// The objects on the heap, by the name of their type. It is filled when it is first needed.
  mutable std::map<std::string, std::vector<const machine::Body*>> by_type_;
};

}  // namespace fenceline::explore
