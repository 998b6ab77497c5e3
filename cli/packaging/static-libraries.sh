# shellcheck shell=bash
# The libraries that build-portable links, as static archives. All come from Debian's packages.

# describe_library PREFIX NAME VERSION [FLAG]: what pkg-config says of a library under PREFIX.
describe_library() {
  printf 'Name: %s\nDescription:\nVersion: %s\nCflags: -I%s/include\nLibs: -L%s/lib %s\n' \
    "$2" "$3" "$1" "$1" "${4:-}" >"$1/lib/pkgconfig/$2.pc"
}

# Debian's own archive loads the legacy ciphers, which old Java key stores need, from a shared
# object. This one holds them, and neither loads modules nor reads the system's openssl.cnf.
build_openssl() (
  local machine=$1 prefix=$2 source=$3
  mkdir -p "$prefix/openssl" && cd "$prefix/openssl" || exit
  perl "$source/Configure" "linux-$machine" --cross-compile-prefix="$machine-linux-gnu-" \
    --prefix=/usr --libdir=lib --openssldir=/etc/ssl -O2 -ffunction-sections -fdata-sections \
    no-{apps,autoload-config,docs,dso,engine,module,quic,shared,tests} >/dev/null
  make --jobs "$(parallel_jobs)" build_libs >make.log 2>&1 || { tail make.log >&2 && false; }
  cp libssl.a libcrypto.a "$prefix/lib"
  mkdir -p "$prefix/include/openssl"
  cp "$source"/include/openssl/*.h include/openssl/*.h "$prefix/include/openssl"
)

# ISA-L's table-driven CRC. Its faster ones need an assembler, and the tools check little data.
build_isal() (
  local machine=$1 prefix=$2 source=$3
  mkdir -p "$prefix/isal" "$prefix/include/isa-l" && cd "$prefix/isal" || exit
  "$machine-linux-gnu-gcc" -O2 -ffunction-sections -fdata-sections -I "$source/include" \
    -c "$source"/crc/crc_base{,_aliases}.c
  "$machine-linux-gnu-ar" rcs "$prefix/lib/libisal.a" ./*.o
  cp "$source/include/crc.h" "$prefix/include/isa-l"
)

# provide_static_libraries MACHINE PREFIX SOURCES: fills PREFIX's include/, lib/ and licenses/.
# SOURCES is where source packages are kept, for all machines.
provide_static_libraries() {
  local machine=$1 prefix=$2 sources=$3 architecture=amd64 name
  ! cmp -s "${BASH_SOURCE[0]}" "$prefix/recipe" || return 0
  [[ $machine == x86_64 ]] || architecture=arm64
  rm -rf "$prefix"
  mkdir -p "$prefix"/{include,lib/pkgconfig,licenses}

  # Debian 12's, because its RE2 does without Abseil.
  unpack_debian_packages "$architecture" bookworm "$prefix/debian" \
    liblz4-{1,dev} libre2-{9,dev} libsnappy{1v5,-dev} libyaml-cpp{0.7,-dev} libzstd{1,-dev} \
    zlib1g{,-dev}
  cp -r "$prefix"/debian/usr/include/* "$prefix/include"
  cp "$prefix"/debian/usr/lib/*/*.a "$prefix/lib"
  for name in liblz4:lz4 re2:re2 snappy:snappy yaml-cpp:yaml-cpp libzstd:zstd zlib:z; do
    describe_library "$prefix" "${name%:*}" 1 "-l${name#*:}"
  done
  for name in liblz4-1 libre2-9 libsnappy1v5 libyaml-cpp0.7 libzstd1 zlib1g; do
    cp "$prefix/debian/usr/share/doc/$name/copyright" "$prefix/licenses/$name"
  done

  for name in cpp-httplib:0.18 fmtlib:10 libisal:2 openssl:3; do
    fetch_debian_source "${name%:*}" "${name#*:}" trixie "$sources/${name%:*}"
    cp "$sources/${name%:*}/debian/copyright" "$prefix/licenses/${name%:*}"
  done
  cp "$sources/cpp-httplib/httplib.h" "$prefix/include"
  describe_library "$prefix" cpp-httplib 0.18
  build_isal "$machine" "$prefix" "$sources/libisal"
  describe_library "$prefix" libisal 2 -lisal
  cmake -S "$sources/fmtlib" -B "$prefix/fmt" -G Ninja --log-level=WARNING -DFMT_TEST=OFF \
    -DFMT_DOC=OFF -DCMAKE_CXX_COMPILER="$machine-linux-gnu-g++" -DCMAKE_INSTALL_PREFIX="$prefix" \
    -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_INSTALL_MESSAGE=NEVER
  cmake --build "$prefix/fmt" --target install
  build_openssl "$machine" "$prefix" "$sources/openssl"

  for name in libc6 libstdc++6 liblemon-dev libutfcpp-dev nlohmann-json3-dev; do
    cp "/usr/share/doc/$name/copyright" "$prefix/licenses/${name%-dev}"
  done
  cp "${BASH_SOURCE[0]}" "$prefix/recipe"
}
