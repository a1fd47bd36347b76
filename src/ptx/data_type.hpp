#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace fenceline::ptx {

/// A row of a table that is looked up by a word of PTX, without its dot.
template <typename Meaning>
struct Word {
  std::string_view text;
  Meaning meaning;
};

template <typename Meaning, std::size_t size>
constexpr std::optional<Meaning> look_up(const std::array<Word<Meaning>, size>& table,
                                         std::string_view text) {
  const auto row = std::ranges::find(table, text, &Word<Meaning>::text);
  return row == table.end() ? std::nullopt : std::optional(row->meaning);
}

struct DataType {
  enum class Kind : std::uint8_t { Bits, Unsigned, Signed, Float, Predicate };
  Kind kind = Kind::Bits;
  /// Of one element.
  unsigned bits = 32;
  /// Of a float: its bits after the point.
  unsigned fraction = 0;
  /// The elements that are packed into it.
  unsigned count = 1;

  [[nodiscard]] constexpr bool is_float() const { return kind == Kind::Float; }
  [[nodiscard]] constexpr bool is_signed() const { return kind == Kind::Signed; }
  [[nodiscard]] constexpr bool is_integer() const { return kind <= Kind::Signed; }
  [[nodiscard]] constexpr unsigned width() const { return bits * count; }
  [[nodiscard]] constexpr unsigned bytes() const { return (width() + 7) / 8; }
  [[nodiscard]] constexpr DataType element() const { return {kind, bits, fraction}; }
  [[nodiscard]] constexpr DataType pair() const { return {kind, bits, fraction, 2}; }
  friend bool operator==(const DataType&, const DataType&) = default;
};

constexpr DataType bits_type(unsigned bits) { return {DataType::Kind::Bits, bits}; }
constexpr DataType unsigned_type(unsigned bits) { return {DataType::Kind::Unsigned, bits}; }
constexpr DataType signed_type(unsigned bits) { return {DataType::Kind::Signed, bits}; }
inline constexpr DataType pred{DataType::Kind::Predicate, 1};
inline constexpr DataType u32 = unsigned_type(32);
inline constexpr DataType u64 = unsigned_type(64);
inline constexpr DataType s32 = signed_type(32);
inline constexpr DataType e4m3{DataType::Kind::Float, 8, 3};
inline constexpr DataType e5m2{DataType::Kind::Float, 8, 2};
inline constexpr DataType f16{DataType::Kind::Float, 16, 10};
inline constexpr DataType bf16{DataType::Kind::Float, 16, 7};
inline constexpr DataType f32{DataType::Kind::Float, 32, 23};
inline constexpr DataType f64{DataType::Kind::Float, 64, 52};

inline constexpr auto data_types = std::to_array<Word<DataType>>({
    // clang-format off
    {"b8", bits_type(8)}, {"b16", bits_type(16)}, {"b32", bits_type(32)}, {"b64", bits_type(64)},
    {"u8", unsigned_type(8)}, {"u16", unsigned_type(16)}, {"u32", u32}, {"u64", u64},
    {"s8", signed_type(8)}, {"s16", signed_type(16)}, {"s32", s32}, {"s64", signed_type(64)},
    {"f16", f16}, {"bf16", bf16}, {"f32", f32}, {"f64", f64}, {"pred", pred}, {"b128", bits_type(128)},
    {"f16x2", f16.pair()}, {"bf16x2", bf16.pair()}, {"f32x2", f32.pair()},
    {"u16x2", unsigned_type(16).pair()}, {"s16x2", signed_type(16).pair()},
    // clang-format on
});

inline constexpr auto vector_lengths = std::to_array<Word<unsigned>>({{"v2", 2}, {"v4", 4}, {"v8", 8}});

enum class Space : std::uint8_t { Generic, Register, Global, Constant, Shared, Local, Parameter };

inline constexpr auto spaces = std::to_array<Word<Space>>({{"global", Space::Global},
                                                           {"const", Space::Constant},
                                                           {"shared", Space::Shared},
                                                           {"shared::cta", Space::Shared},
                                                           {"shared::cluster", Space::Shared},
                                                           {"local", Space::Local},
                                                           {"param", Space::Parameter},
                                                           {"param::entry", Space::Parameter},
                                                           {"param::func", Space::Parameter}});

}  // namespace fenceline::ptx
