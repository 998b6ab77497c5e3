# shellcheck shell=bash
# Fetches Debian's packages into the build, for libraries that a release lacks or has in the wrong
# form. It needs dpkg-dev and fetched package lists, but not root: apt works on lists of its own,
# and checks each download against the signature of Debian's archive.

# enter_private_apt TYPE SUITE: in a subshell, moves to a temporary folder and sets apt_options to
# use only that suite. TYPE is deb-src, or an architecture.
enter_private_apt() {
  local mirror type=deb architecture=(-o "APT::Architecture=$1" -o "APT::Architectures=$1")
  [[ $1 != deb-src ]] || { type=deb-src && architecture=(); }
  # shellcheck disable=SC2016 # These are apt's own placeholders.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  if [[ -z $mirror ]]; then
    echo "apt knows no Debian mirror. On Debian, run apt-get update first." >&2
    exit 1
  fi
  work=$(mktemp -d) || exit
  trap 'rm -rf "$work"' EXIT
  cd "$work" && mkdir -p lists/partial cache parts || exit
  echo "$type [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >sources.list
  # The machine's settings, such as its proxy, still apply. Its hooks, which need root, do not.
  printf '#clear %s;\n' APT::Architectures APT::Update::{Pre-Invoke,Post-Invoke,Post-Invoke-Success} \
    >apt.conf
  apt_options=(-qq -c "$work/apt.conf" -o "APT::Sandbox::User=$(id -un)" "${architecture[@]}"
    -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/parts"
    -o "Dir::State::Lists=$work/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$work/cache")
  apt-get "${apt_options[@]}" --error-on=any update || exit
}

# fetch_debian_source NAME VERSION SUITE DEST: unpacks a source package of that suite as the folder
# DEST, with Debian's patches applied, unless it is there already. VERSION is the start of
# upstream's, such as 0.22.1 or 3, because the archive drops what a point release replaces.
fetch_debian_source() (
  local name=$1 version=$2 suite=$3 dest revision
  dest=$(realpath -m "$4")
  [[ $(cat "$dest/.fetched" 2>/dev/null) != "$name $version $suite" ]] || exit 0

  echo "Fetching the source of $name $version from Debian $suite"
  enter_private_apt deb-src "$suite"
  revision=$(apt-cache "${apt_options[@]}" showsrc --only-source "$name" |
    sed -n -E "s/^Version: (([0-9]+:)?${version}[-+~.].*)/\1/p" | sort --version-sort | tail -n 1)
  if [[ -z $revision ]]; then
    echo "Debian $suite has no source package $name of version $version." >&2
    exit 1
  fi
  apt-get "${apt_options[@]}" source --download-only --only-source "$name=$revision" &&
    dpkg-source -q --no-check --no-copy --extract ./*.dsc source >/dev/null || exit
  echo "$name $version $suite" >source/.fetched
  mkdir -p "$(dirname "$dest")" && rm -rf "$dest" && mv source "$dest"
)

# unpack_debian_packages ARCHITECTURE SUITE DEST PACKAGE...: puts their files under DEST.
unpack_debian_packages() (
  local dest package
  dest=$(realpath -m "$3")
  enter_private_apt "$1" "$2"
  apt-get "${apt_options[@]}" download "${@:4}" && mkdir -p "$dest" || exit
  for package in ./*.deb; do dpkg-deb --extract "$package" "$dest" || exit; done
)
