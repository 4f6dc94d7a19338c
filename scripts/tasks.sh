# shellcheck shell=bash
# Building and testing, for ./dev and scripts/soak.
source scripts/packages.sh

# Joined sources read the libraries' headers once, which makes a clean build several times faster.
configure() {
  local directory=$1
  shift
  need_build_packages
  [[ -f $directory/build.ninja ]] ||
    cmake -S . -B "$directory" -G Ninja -DTALLY_TESTS=ON -DCMAKE_UNITY_BUILD=ON "$@"
}

build() {
  configure build
  cmake --build build --parallel "$(nproc)" --target "${@:-all}"
}

run_tests() {
  local files
  ctest --test-dir "$1" --output-on-failure --parallel "$(nproc)"
  mapfile -t files < <(find tests -name '*.test.mjs' | sort)
  TALLY_TEST_BINARY=$PWD/$1/tally \
    node --test --test-reporter=spec --test-concurrency="$(nproc)" "${files[@]}"
}
