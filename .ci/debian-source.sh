# shellcheck shell=bash
# Fetches Debian's source packages, for libraries that a release lacks or has in the wrong form.

# Prints the address of the Debian archive that this machine's apt uses.
debian_mirror() {
  # shellcheck disable=SC2016 # These are apt's own placeholders.
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

# fetch_debian_source NAME VERSION SUITE DEST: unpacks a source package of that suite as the folder
# DEST, with Debian's patches applied, unless it is there already. VERSION is upstream's, such as
# 0.22.1, because the archive drops a Debian revision when a point release replaces it.
#
# It needs dpkg-dev and fetched package lists, but not root: apt works on lists of its own, in a
# temporary folder. apt checks the download against the signature of Debian's archive.
fetch_debian_source() (
  local name=$1 version=$2 suite=$3 dest mirror work revision
  dest=$(realpath -m "$4")
  [[ $(cat "$dest/.fetched" 2>/dev/null) != "$name $version $suite" ]] || exit 0

  mirror=$(debian_mirror)
  if [[ -z $mirror ]]; then
    echo "Cannot fetch the source of $name $version: apt knows no Debian mirror." \
      "On Debian, run apt-get update first." >&2
    exit 1
  fi
  work=$(mktemp -d) || exit
  trap 'rm -rf "$work"' EXIT
  cd "$work" && mkdir -p lists/partial cache parts download || exit
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
    >sources.list
  # The machine's settings, such as its proxy, still apply. Its hooks, which need root, do not.
  printf '#clear %s;\n' APT::Update::{Pre-Invoke,Post-Invoke,Post-Invoke-Success} >apt.conf
  local options=(-qq -c "$work/apt.conf" -o "APT::Sandbox::User=$(id -un)"
    -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/parts"
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache")

  echo "Fetching the source of $name $version from Debian $suite"
  apt-get "${options[@]}" --error-on=any update || exit
  revision=$(apt-cache "${options[@]}" showsrc --only-source "$name" |
    awk -v wanted="$version" '$1 == "Version:" { upstream = $2
                                                 sub(/^[0-9]+:/, "", upstream)
                                                 sub(/([+~](dfsg|ds).*)?-[^-]*$/, "", upstream)
                                                 if (upstream == wanted) print $2 }' |
    sort --version-sort | tail -n 1)
  if [[ -z $revision ]]; then
    echo "Debian $suite has no source package $name of version $version." >&2
    exit 1
  fi
  (cd download && apt-get "${options[@]}" source --download-only --only-source "$name=$revision") &&
    dpkg-source -q --no-check --no-copy --extract download/*.dsc source >/dev/null || exit
  echo "$name $version $suite" >source/.fetched
  mkdir -p "$(dirname "$dest")" && rm -rf "$dest" && mv source "$dest"
)
