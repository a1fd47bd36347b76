#!/usr/bin/env bash
# Shows that a file of one layer cannot include any header of another, because the compiler does not find it.
# usage: cannot_include.sh COMPILER SRC LAYER HIDDEN LAYER_PATH HIDDEN_PATH
# The last two are the include paths that the build gives the two layers, as CMake lists.
set -euo pipefail
compiler=$1 src=$2 layer=$3 hidden=$4 layer_path=$5 hidden_path=$6

fail() { echo "FAILED: $1"; exit 1; }

# Preprocesses a file that includes the header $1, with the include path $2, and prints the errors.
include() {
  local folders
  IFS=';' read -ra folders <<< "$2"
  LC_ALL=C "$compiler" -std=c++20 "${folders[@]/#/-I}" -E -x c++ -o /dev/null - <<< "#include \"$1\"" 2>&1
}

mapfile -t headers < <(cd "$src" && find "$hidden" -name '*.hpp' | sort)
((${#headers[@]})) || fail "$hidden has no header"
include "${headers[0]}" "$hidden_path" || fail "$hidden cannot include its own ${headers[0]}"

for header in "${headers[@]}"; do
  if errors=$(include "$header" "$layer_path"); then fail "$layer can include $header"; fi
  # These are the words of GCC and of Clang.
  [[ $errors == *"$header: No such file"* || $errors == *"'$header' file not found"* ]] ||
    fail "$layer finds $header, and fails for another reason: $errors"
done

# A relative path would get past the include path.
if grep -rnE '^#include "[^"]*\.\./' "$src/$layer"; then fail "$layer includes a header by a relative path"; fi
