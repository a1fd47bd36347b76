#!/usr/bin/env bash
# Builds a small project with src/layers.cmake, and shows which includes `add_layer` allows and refuses.
# usage: mechanism.sh CMAKE COMPILER SRC
set -euo pipefail
cmake=$1 compiler=$2 src=$3

fail() { echo "FAILED: $1"; exit 1; }

project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cd "$project"

mkdir include base engine picker user
for layer in base engine picker user; do
  echo "#pragma once" > $layer/$layer.hpp
  echo "#include \"$layer/$layer.hpp\"" > $layer/$layer.cpp
done
echo '#include "engine/engine.hpp"' > picker/leaky.hpp

cat > CMakeLists.txt << EOF
cmake_minimum_required(VERSION 3.22)
project(layers CXX)
foreach(library fmt::fmt Boost::boost nlohmann_json::nlohmann_json)
  add_library(\${library} INTERFACE IMPORTED)
endforeach()
add_library(fenceline STATIC)
include("$src/layers.cmake")
add_layer(base)
add_layer(engine USES base)
add_layer(picker USES base HIDES engine)
add_layer(user USES picker)
EOF
"$cmake" -B build -DCMAKE_CXX_COMPILER="$compiler" > /dev/null

# Builds the layer $1 with a file that includes the header $2, and prints the errors.
build() {
  echo "#include \"$2\"" > "$1/$1.cpp"
  find build -name "$1.cpp.o" -delete
  local status=0
  LC_ALL=C "$cmake" --build build --target "fenceline_$1" 2>&1 || status=$?
  echo "#include \"$1/$1.hpp\"" > "$1/$1.cpp"
  return $status
}

allows() { errors=$(build "$1" "$2") || fail "$1 cannot include $2: $errors"; }

refuses() {
  if errors=$(build "$1" "$2"); then fail "$1 can include $2"; fi
  # These are the words of GCC and of Clang.
  [[ $errors == *"engine/engine.hpp: No such file"* || $errors == *"'engine/engine.hpp' file not found"* ]] ||
    fail "$1 fails on $2 for another reason: $errors"
}

allows user picker/picker.hpp
allows user base/base.hpp
allows picker picker/leaky.hpp
refuses base engine/engine.hpp
refuses user engine/engine.hpp
refuses user picker/leaky.hpp
