#!/bin/sh
# Prints one checksum over every folder that `make generate` writes to.
set -eu
find apis config -type f | LC_ALL=C sort | xargs cksum | cksum
