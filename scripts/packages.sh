# shellcheck shell=bash
# The Debian packages that each job needs, and their installation.

install_packages() {
  local package missing=() sudo=()
  if ! command -v dpkg-query >/dev/null; then
    echo "Not a Debian system: assuming that the equivalents of these are installed: $*" >&2
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

need_build_packages() {
  # Debian 12's default Boost is too old; later releases' defaults will do.
  local boost=""
  if grep -qs '^VERSION_CODENAME=bookworm' /etc/os-release; then boost=1.81; fi
  install_packages g++ cmake ninja-build pkgconf esbuild tzdata ca-certificates \
    "libboost$boost-dev" "libboost-json$boost-dev" "libboost-url$boost-dev" \
    libabsl-dev libcli11-dev libcsv-dev libcurl4-openssl-dev libfmt-dev libhiredis-dev \
    libjemalloc-dev libjs-chart.js libpq-dev libre2-dev librocksdb-dev libspdlog-dev libssl-dev \
    libutf8proc-dev zlib1g-dev libbenchmark-dev libgmock-dev libgtest-dev
}

need_node_modules() {
  command -v node >/dev/null || install_packages nodejs
  command -v npm >/dev/null || install_packages npm
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
}

need_test_packages() {
  install_packages caddy chromium curl fonts-dejavu-core nginx pgbouncer postgresql python3-redis \
    redis-server redis-tools
  command -v java >/dev/null || install_packages default-jre-headless
  need_node_modules
}

need_soak_packages() {
  install_packages clang-19 libclang-rt-19-dev llvm-19
  need_test_packages
}

need_lint_packages() {
  install_packages clang-format-19 clang-tidy-19 git libclang-rt-19-dev shellcheck
  need_node_modules
}

need_bench_packages() {
  install_packages postgresql redis-server redis-tools wrk
  need_node_modules
}
