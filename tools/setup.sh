# Sourced by the scripts that build fenceline: finds the checkout, installs what is missing, and builds.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${FENCELINE_BUILD:-$root/build}

# Debian's name of each package, and a program or a header that shows that it is there.
declare -A evidence=(
  [g++]=${CXX:-c++} [make]=make [cmake]=cmake [graphviz]=dot
  [libz3-dev]=z3++.h [libboost-graph-dev]=boost/graph/adjacency_list.hpp [libfmt-dev]=fmt/format.h
  [nlohmann-json3-dev]=nlohmann/json.hpp [libcli11-dev]=CLI/App.hpp [libutf8proc-dev]=utf8proc.h
  [libgtest-dev]=gtest/gtest.h [libgmock-dev]=gmock/gmock.h [pkg-config]=pkg-config
  [libbenchmark-dev]=benchmark/benchmark.h
  [clang-format]=clang-format [clang-tidy]=clang-tidy [chromium]=chromium [python3]=python3 [git]=git
  [patch]=patch [clang]=${FENCELINE_CLANG:-clang} [rustc]=${FENCELINE_RUSTC:-rustc}
  [glslang-tools]=${FENCELINE_GLSLANG:-glslangValidator} [spirv-tools]=${FENCELINE_SPIRV_DIS:-spirv-dis}
  [libatomic-queue-dev]=atomic_queue/atomic_queue.h [libboost-dev]=boost/lockfree/spsc_queue.hpp
  [libck-dev]=ck_ring.h [libconcurrentqueue-dev]=concurrentqueue/concurrentqueue.h
)
command_packages=(g++ make cmake graphviz libz3-dev libboost-graph-dev libfmt-dev nlohmann-json3-dev libcli11-dev
  libutf8proc-dev)
test_packages=("${command_packages[@]}" libgtest-dev libgmock-dev pkg-config git patch clang rustc
  glslang-tools spirv-tools)
# The libraries that the conformance suite's programs use.
library_packages=(libatomic-queue-dev libboost-dev libck-dev libconcurrentqueue-dev)

has_package() {
  local sign=${evidence[$1]} prefix prefixes
  # rustup's folder is often on the PATH of a login shell only.
  [[ $sign != rustc || ! -x ${CARGO_HOME:-${HOME:-}/.cargo}/bin/rustc ]] || return 0
  [[ $sign == *.h || $sign == *.hpp ]] || { command -v "$sign" > /dev/null; return; }
  IFS=: read -ra prefixes <<< "/usr:/usr/local:/opt/homebrew:${CONDA_PREFIX:-}:${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    [[ -e $prefix/include/$sign || -e $prefix/include/z3/$sign ]] && return
  done
  return 1
}

# Installs those of the named packages that are missing, or names them where that cannot be done.
require_packages() {
  local package missing=() as_root=()
  for package; do has_package "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  if command -v apt-get > /dev/null && command -v "${as_root[0]:-apt-get}" > /dev/null; then
    echo "Installing ${missing[*]}" >&2
    # One unreachable source fails the update, yet the others may have what is needed.
    "${as_root[@]}" apt-get update -qq >&2 < /dev/null || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --no-install-recommends "${missing[@]}" >&2 < /dev/null && return
  fi
  echo "fenceline needs these, given by their Debian names. Install them and try again:" >&2
  for package in "${missing[@]}"; do echo "  $package (for ${evidence[$package]})" >&2; done
  exit 2
}

cores() { nproc 2> /dev/null || getconf _NPROCESSORS_ONLN; }

is_configured() { [[ -f $build/cmake_install.cmake ]]; }

# Configures the build folder with the given options. It says nothing unless that fails.
configure() {
  local log
  log=$(cmake -S "$root" -B "$build" "$@" 2>&1) || { echo "$log" >&2; exit 2; }
}
