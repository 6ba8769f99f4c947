#!/bin/sh
# Unpacks promtool from the distribution's package to the given path, without root. conda-forge's prometheus lacks it.
set -eu
rm -rf "$1.new"
mkdir -p "$1.new/lists/partial"
cd "$1.new"
apt() { apt-get --quiet=2 -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" "$@"; }
apt update
# It has a package of its own from Debian 13 and Ubuntu 24.04 on.
apt download promtool 2>/dev/null || apt download prometheus
dpkg-deb --fsys-tarfile ./*.deb | tar -x ./usr/bin/promtool
mv usr/bin/promtool "$1"
rm -rf "$1.new"
