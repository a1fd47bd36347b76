#include "machine/process/set_up.hpp"

namespace fenceline::machine {
namespace {

std::vector<Primitive> primitives_of(const Image& image) {
  std::vector<Primitive> all(image.routines.size());
  std::ranges::transform(image.routines, all.begin(), primitive_named, &Routine::symbol);
  return all;
}

std::vector<PlaceId> user_places_of(const Image& image) {
  std::vector<PlaceId> all = image.place_of;
  for (PlaceId& place : all) {
    while (place != no_id && image.places[place].frame.owner >= Frame::Owner::Standard)
      place = image.places[place].inlined_at;
  }
  return all;
}

Author author_at(const Image& image, PlaceId place) {
  for (; place != no_id; place = image.places[place].inlined_at) {
    const Frame& frame = image.places[place].frame;
    if (frame.owner < Frame::Owner::Standard) return Author::User;
    if (frame.file.find("atomic", frame.file.rfind('/') + 1) == std::string::npos) return Author::Standard;
  }
  return Author::Caller;
}

std::vector<Author> authors_of(const Image& image) {
  std::vector<Author> all(image.code.size(), Author::Caller);
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (image.code[at].op == Opcode::Call || is_read(image.code[at].op))
      all[at] = author_at(image, image.place_of[at]);
  }
  return all;
}

std::vector<TypeId> pointees_of(const Image& image) {
  std::vector<TypeId> all(image.code.size(), no_id);
  for (const auto& [at, type] : image.pointees) all[at] = type;
  return all;
}

std::uint32_t clock_of(const Image& image) {
  const auto found = std::ranges::find(image.thread_locals, "fenceline_clock", &Variable::name);
  return found == image.thread_locals.end() ? no_id
                                            : static_cast<std::uint32_t>(found - image.thread_locals.begin());
}

std::vector<Word> initial_values_of(std::span<const Claim> cells, const SetUp& set_up) {
  Objects objects(set_up.image, set_up.no_shape, {}, &set_up.process.objects());
  std::vector<Word> values(cells.size());
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const auto [kind, size, address] = cells[index];
    const Body* const body = objects.find(address);
    const std::uint64_t offset = offset_of(address);
    if (body == nullptr || offset + size > body->size) continue;
    values[index] = body->read(offset, std::min<std::size_t>(size, 8));
    if (size > 8)
      values[index].bits = set_up.wide_values.pack({values[index].bits, body->read(offset + 8, 8).bits});
  }
  return values;
}

/// These come first, and are in every program.
constexpr std::array fixed_forms = {Form{Opcode::End}, Form{Opcode::Loop}, Form{Opcode::Choose}};

}  // namespace

SetUp::SetUp(const Image& its_image, const Deadline& deadline)
    : image(its_image),
      primitives(primitives_of(image)),
      user_places(user_places_of(image)),
      pointees(pointees_of(image)),
      authors(authors_of(image)),
      clock(clock_of(image)),
      process(*this, deadline) {}

Blueprint::Blueprint(const SetUp& its_set_up, Shape its_shape)
    : set_up(its_set_up),
      shape(std::move(its_shape)),
      cells(cells_of(shape)),
      initial_values(initial_values_of(cells, set_up)),
      forms_(fixed_forms.begin(), fixed_forms.end()),
      objects_(1) {
  forms_.insert(forms_.end(), shape.forms.begin(), shape.forms.end());
  for (const Word& value : initial_values) {
    objects_[0].cells.push_back({.type = long_type,
                                 .initial = static_cast<Value>(value.bits),
                                 .offset = static_cast<Value>(objects_[0].cells.size())});
  }
}

std::uint32_t Blueprint::index_of(const Form& form) const {
  const auto found = std::ranges::find(forms_, form);
  return found == forms_.end() ? no_id : static_cast<std::uint32_t>(found - forms_.begin());
}

// A model is compiled for the labels that are in use, so only those are listed.
Code Blueprint::code() const {
  Code code{
      .functions = {{}}, .threads = std::vector<Entry>(shape.threads.size() + 1), .memory = Memory(objects_)};
  const auto label_of = [&](LabelId id) {
    const EventLabel& label = program_labels()[id];
    const auto index = static_cast<LabelId>(std::ranges::find(code.labels, label) - code.labels.begin());
    if (index == code.labels.size()) code.labels.push_back(label);
    return index;
  };
  Function& function = code.functions[0];
  for (const Form& form : forms_) {
    function.code.push_back(
        {.op = form.op,
         .type = form.op == Opcode::Choose ? bool_type : long_type,
         .label = is_event(form.op) ? label_of(form.label) : LabelId{0},
         .failed_label = form.op == Opcode::CompareExchange ? label_of(form.failed_label) : LabelId{0},
         .is_weak = form.is_weak});
  }
  function.sites.resize(forms_.size());
  return code;
}

}  // namespace fenceline::machine
