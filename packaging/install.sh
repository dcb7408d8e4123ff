#!/bin/sh
# Installs Boxwood from a release, after checking the archive against SHA256SUMS.
#
#   [PREFIX=~/.local] sh install.sh [FOLDER | https://URL]
#
# The release is the folder or URL that holds the archives; by default, this script's folder.
set -eu
release=${1:-$(dirname "$0")}
prefix=${PREFIX:-$HOME/.local}

fail() {
	echo "install.sh: $*" >&2
	exit 1
}

case $(uname -s) in
Linux) os=linux checksum=sha256sum ;;
Darwin) os=darwin checksum='shasum -a 256' ;;
*) fail "Boxwood runs on Linux and macOS, not on $(uname -s)" ;;
esac
case $(uname -m) in
x86_64) arch=amd64 ;;
arm64 | aarch64) arch=arm64 ;;
*) fail "Boxwood runs on amd64 and arm64, not on $(uname -m)" ;;
esac
name=boxwood-@VERSION@-$os-$arch

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for file in SHA256SUMS "$name.tar.gz"; do
	case $release in
	https://*) curl --proto '=https' -fsSL -o "$work/$file" "$release/$file" ;;
	*) cp "$release/$file" "$work/$file" ;;
	esac || fail "cannot get $file from $release; name the release's folder or URL"
done

grep -qxF "$(cd "$work" && $checksum "$name.tar.gz")" "$work/SHA256SUMS" ||
	fail "$name.tar.gz does not match SHA256SUMS, so nothing was installed; download both again"
tar -xzf "$work/$name.tar.gz" -C "$work"
sh "$work/$name/place" "$work/$name/programs" "$prefix"
echo "Installed $prefix/bin/box. Next: box doctor, then box demo."
case :$PATH: in
*":$prefix/bin:"*) ;;
*) echo "First add $prefix/bin to your PATH." ;;
esac
