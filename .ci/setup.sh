# shellcheck shell=bash
# Installing and building on Debian 12 or 13, for the project's scripts to source.
#   REGENT_BUILD_DIR     where to build (default: build)
#   REGENT_SKIP_BUILD=1  install and build nothing, and use what is there
#   REGENT_WERROR=1      make warnings errors in that build folder, as .ci/run does

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${REGENT_BUILD_DIR:-$root/build}")
export REGENT_BUILD_DIR=$build
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
cmake_options=()
libraft=$build/libraft # Set now, because sanitized builds move $build and share this.
# shellcheck source=.ci/debian-source.sh
source "$root/.ci/debian-source.sh"

# install_packages GROUP...: installs what is missing of those groups in packages.txt.
install_packages() {
  [[ -z ${REGENT_SKIP_BUILD:-} ]] || return 0
  local group package only_on missing=() release=13
  ! grep -qx VERSION_CODENAME=bookworm /etc/os-release || release=12
  [[ " $* " != *" build "* ]] || set -- "$@" tools
  while read -r group package only_on; do
    [[ " $* " == *" $group "* && ${only_on:-$release} == "$release" ]] || continue
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done <"$root/.ci/packages.txt"
  ((${#missing[@]} > 0)) || return 0

  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so make sure that you have what it calls: ${missing[*]}" >&2
    return 0
  fi
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
  echo "Installing ${missing[*]}"
  update_package_lists
  apt_as_root install -y --no-install-recommends "${missing[@]}" </dev/null
}

apt_as_root() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0 "$@"
}

# One broken source fails the update, though the others may have all that is needed.
update_package_lists() { apt_as_root update || true; }

# build_targets TARGET...: a Release build, unless the folder or cmake_options say otherwise.
build_targets() {
  [[ -z ${REGENT_SKIP_BUILD:-} ]] || return 0
  [[ ${cmake_options[*]} == *-DREGENT_BROKER=OFF* ]] || provide_libraft
  local options=("${cmake_options[@]}")
  [[ -f $build/CMakeCache.txt ]] || options+=(-G Ninja)
  [[ -z ${REGENT_WERROR:-} ]] || options+=(-DCMAKE_COMPILE_WARNING_AS_ERROR=ON)
  cmake -S "$root" -B "$build" "${options[@]}" --log-level=WARNING
  cmake --build "$build" --parallel "$(parallel_jobs)" --target "$@"
}

# The broker needs one version of libraft. This installs the system's package if it is that version,
# and otherwise builds a static library from Debian 13's source package.
provide_libraft() {
  local version=0.22.1
  [[ -z ${REGENT_SKIP_BUILD:-} ]] || return 0
  ! PKG_CONFIG_PATH=$libraft/lib/pkgconfig:${PKG_CONFIG_PATH:-} pkg-config --exists "raft = $version" ||
    return 0
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so install libraft $version (cowsql's) where pkg-config finds it" >&2
    return 1
  fi
  [[ -n $(debian_mirror) ]] || update_package_lists
  if [[ $(LC_ALL=C apt-cache policy libraft-dev) == *"Candidate: $version-"* ]]; then
    install_packages libraft
    return
  fi

  fetch_debian_source raft "$version" trixie "$libraft/source" || return
  (
    cd "$libraft/source" && mkdir -p ../include ../lib/pkgconfig || exit
    # The old interface stays on, as in Debian's build, so that the structs are laid out alike.
    sed 's/@enable_v0@/yes/' include/raft.h.in | tee include/raft.h >../include/raft.h || exit
    # The rest needs libuv, or serves the part that does.
    find src -name '*.c' ! -name 'uv*' ! -name fixture.c ! -name compress.c ! -name syscall.c -print0 |
      xargs -0 -n 8 -P "$(parallel_jobs)" cc -c -std=c11 -O2 -fPIC -fstack-protector-strong \
        -D_GNU_SOURCE -DV0_ENABLED || exit
    ar rcs ../lib/libraft.a ./*.o && cp debian/copyright .. || exit
    # shellcheck disable=SC2016 # These are pkg-config's own variables.
    sed -e 's|@\(exec_\)\?prefix@|${pcfiledir}/../..|; s|@libdir@|${prefix}/lib|' \
      -e "s|@includedir@|\${prefix}/include|; s|@PACKAGE_VERSION@|$version|" \
      raft.pc.in >../lib/pkgconfig/raft.pc
  )
}

# Copies the jars of Apache Kafka, which referees tests and benchmarks, into the build.
fetch_kafka() {
  local pom=$root/tests/cluster/interop/pom.xml jars=$build/kafka-jars
  cmp -s "$pom" "$jars/pom.xml" && return
  rm -rf "$jars"
  mvn --batch-mode --quiet --file "$pom" dependency:copy-dependencies -DoutputDirectory="$jars"
  cp "$pom" "$jars"
}

# Installs Python's Kafka clients into the build. harness/librdkafka.py says why not Debian's.
fetch_python_clients() {
  local wanted=$root/tests/cluster/interop/clients/requirements.txt clients=$build/clients
  [[ -z ${REGENT_SKIP_BUILD:-} ]] || return 0
  cmp -s "$wanted" "$clients/requirements.txt" && return
  /usr/bin/python3 -m venv --clear "$clients"
  "$clients/bin/pip" install --quiet --disable-pip-version-check -r "$wanted"
  cp "$wanted" "$clients"
}

# Takes promtool out of Debian 12's prometheus package, because installing that starts a server.
fetch_promtool() {
  [[ -z ${REGENT_SKIP_BUILD:-} && ! -x $build/promtool/usr/bin/promtool ]] || return 0
  ! command -v promtool >/dev/null || return 0
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so put Prometheus's promtool on the PATH yourself" >&2
    return 0
  fi
  mkdir -p "$build/promtool"
  (
    cd "$build/promtool" || exit
    apt-get -qq download prometheus || { update_package_lists && apt-get -qq download prometheus; }
    dpkg-deb --fsys-tarfile prometheus_*.deb | tar --extract ./usr/bin/promtool
    rm prometheus_*.deb
  )
}

# go_can_build GO_MOD: whether the go on the PATH is as new as that module asks.
go_can_build() {
  printf '%s\n' "$(awk '$1 == "go" { print "go" $2 }' "$1")" "$(go env GOVERSION)" |
    sort --version-sort --check=quiet
}

# go_on_franz COMMAND WORD...: runs go in the franz-go test client's module. The current franz-go
# needs a newer Go than Debian 12's, so with an old one, or none, an earlier release is used.
go_on_franz() {
  command -v go >/dev/null || install_packages go
  (
    cd "$root/tests/cluster/interop/clients/franz" || exit
    local module=go.mod
    go_can_build go.mod || module=debian.mod
    go "$1" -modfile="$module" "${@:2}"
  )
}

# One for each processor, as long as each has the 2 GiB that a compiler may take.
parallel_jobs() {
  awk -v cores="$(nproc)" '/^MemTotal/ { fit = int($2 / 2000000); if (fit < 1) fit = 1
                                         print (fit < cores ? fit : cores) }' /proc/meminfo
}
