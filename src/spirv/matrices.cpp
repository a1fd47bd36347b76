// Linear algebra and geometry. A vector is a matrix of one column.

#include <cmath>

#include "spirv/translation.hpp"

namespace fenceline::spirv {
namespace {

struct Matrix {
  /// Column by column.
  Numbers cells;
  std::size_t rows = 0;

  [[nodiscard]] std::size_t columns() const { return cells.size() / rows; }
  [[nodiscard]] const Number& at(std::size_t row, std::size_t column) const {
    return cells[column * rows + row];
  }
};

template <typename Cell>
Matrix matrix_of(std::size_t rows, std::size_t columns, const Cell& cell) {
  Matrix made{{}, rows};
  for (std::size_t at = 0; at < rows * columns; ++at) made.cells.push_back(cell(at % rows, at / rows));
  return made;
}

Matrix matrix_at(Translation& in, std::size_t index) {
  constexpr std::size_t most_cells = 16;
  const Type& type = *in.operand(index).type;
  Numbers cells = in.numbers(index, Number::Kind::Float);
  in.expect(cells.size() <= most_cells, "operands of at most four by four");
  const std::size_t rows = type.is_matrix ? type.element->count : cells.size();
  return {std::move(cells), rows};
}

Matrix transposed(const Matrix& a) {
  return matrix_of(a.columns(), a.rows,
                   [&](std::size_t row, std::size_t column) { return a.at(column, row); });
}

Matrix matrix_product(const Translation& in, const Matrix& a, const Matrix& b) {
  in.expect(a.columns() == b.rows, "operands whose sizes agree");
  return matrix_of(a.rows, b.columns(), [&](std::size_t row, std::size_t column) {
    Number sum = a.at(row, 0) * b.at(0, column);
    for (std::size_t k = 1; k < b.rows; ++k) sum = sum + a.at(row, k) * b.at(k, column);
    return sum;
  });
}

Number determinant(const Matrix& a);

Number cofactor(const Matrix& a, std::size_t row, std::size_t column) {
  if (a.rows == 1) return a.cells[0].like(1);
  const Number minor = determinant(matrix_of(a.rows - 1, a.rows - 1, [&](std::size_t i, std::size_t j) {
    return a.at(i < row ? i : i + 1, j < column ? j : j + 1);
  }));
  return (row + column) % 2 == 0 ? minor : -minor;
}

Number determinant(const Matrix& a) {
  if (a.rows == 1) return a.cells[0];
  Number sum = a.at(0, 0) * cofactor(a, 0, 0);
  for (std::size_t row = 1; row < a.rows; ++row) sum = sum + a.at(row, 0) * cofactor(a, row, 0);
  return sum;
}

Matrix square_matrix(Translation& in) {
  Matrix a = matrix_at(in, 0);
  in.expect(a.rows == a.columns(), "a square matrix");
  return a;
}

Numbers inverse(Translation& in) {
  const Matrix a = square_matrix(in);
  const Number whole = determinant(a);
  return matrix_of(a.rows, a.rows,
                   [&](std::size_t row, std::size_t column) { return cofactor(a, column, row) / whole; })
      .cells;
}

Number dot(const Translation& in, const Matrix& a, const Matrix& b) {
  return matrix_product(in, transposed(a), b).cells[0];
}

Number root_of(const Number& x) {
  return call_real("Sqrt", [](double value, double, double) { return std::sqrt(value); }, {x});
}

/// `a * x + b * y`.
Matrix blend(const Translation& in, const Matrix& a, const Number& x, const Matrix& b, const Number& y) {
  in.expect(a.cells.size() == b.cells.size(), "operands of one size");
  return matrix_of(a.cells.size(), 1,
                   [&](std::size_t at, std::size_t) { return a.cells[at] * x + b.cells[at] * y; });
}

Numbers distance(Translation& in) {
  const Matrix a = matrix_at(in, 0);
  const Matrix difference = blend(in, a, a.cells[0].like(1), matrix_at(in, 1), a.cells[0].like(-1));
  return {root_of(dot(in, difference, difference))};
}

Numbers normalized(Translation& in) {
  Matrix a = matrix_at(in, 0);
  const Number length = root_of(dot(in, a, a));
  for (Number& cell : a.cells) cell = cell / length;
  return a.cells;
}

Numbers cross(Translation& in) {
  const Numbers a = matrix_at(in, 0).cells;
  const Numbers b = matrix_at(in, 1).cells;
  in.expect(a.size() == 3 && b.size() == 3, "vectors of three");
  return {a[1] * b[2] - b[1] * a[2], a[2] * b[0] - b[2] * a[0], a[0] * b[1] - b[0] * a[1]};
}

Numbers face_forward(Translation& in) {
  Numbers normal = matrix_at(in, 0).cells;
  const Number faces = dot(in, matrix_at(in, 1), matrix_at(in, 2)) < normal[0].like(0);
  for (Number& cell : normal) cell = select(faces, cell, -cell);
  return normal;
}

Numbers reflect(Translation& in) {
  const Matrix incident = matrix_at(in, 0);
  const Matrix normal = matrix_at(in, 1);
  const Number cosine = dot(in, normal, incident);
  return blend(in, incident, cosine.like(1), normal, cosine.like(-2) * cosine).cells;
}

Numbers refract(Translation& in) {
  const Matrix incident = matrix_at(in, 0);
  const Matrix normal = matrix_at(in, 1);
  const Number cosine = dot(in, normal, incident);
  const Number ratio = in.scalar(2, Number::Kind::Float).resized(cosine.bits);
  const Number k = cosine.like(1) - ratio * ratio * (cosine.like(1) - cosine * cosine);
  Numbers ray = blend(in, incident, ratio, normal, -(ratio * cosine + root_of(k))).cells;
  for (Number& cell : ray) cell = select(k < k.like(0), k.like(0), cell);
  return ray;
}

Numbers product_of_operands(Translation& in) {
  return matrix_product(in, matrix_at(in, 0), matrix_at(in, 1)).cells;
}
Numbers row_times_operand(Translation& in) {
  return matrix_product(in, transposed(matrix_at(in, 0)), matrix_at(in, 1)).cells;
}
Numbers outer_product(Translation& in) {
  return matrix_product(in, matrix_at(in, 0), transposed(matrix_at(in, 1))).cells;
}

constexpr auto matrix_functions = std::to_array<std::pair<std::string_view, Numbers (*)(Translation&)>>({
    {"OpDot", row_times_operand},
    {"OpVectorTimesMatrix", row_times_operand},
    {"OpMatrixTimesVector", product_of_operands},
    {"OpMatrixTimesMatrix", product_of_operands},
    {"OpOuterProduct", outer_product},
    {"OpTranspose", [](Translation& in) { return transposed(matrix_at(in, 0)).cells; }},
    {"GLSL.std.450 Determinant", [](Translation& in) { return Numbers{determinant(square_matrix(in))}; }},
    {"GLSL.std.450 MatrixInverse", inverse},
    {"GLSL.std.450 Length",
     [](Translation& in) { return Numbers{root_of(dot(in, matrix_at(in, 0), matrix_at(in, 0)))}; }},
    {"GLSL.std.450 Distance", distance},
    {"GLSL.std.450 Normalize", normalized},
    {"GLSL.std.450 Cross", cross},
    {"GLSL.std.450 FaceForward", face_forward},
    {"GLSL.std.450 Reflect", reflect},
    {"GLSL.std.450 Refract", refract},
});

}  // namespace

void add_matrices(Handlers& handlers) {
  for (const auto& row : matrix_functions)
    handlers.emplace(row.first, [&row](Translation& in) { in.define(row.second(in)); });
}

}  // namespace fenceline::spirv
