#!/usr/bin/env bash
# Archives LLVM's own libomptarget with the libraries that it needs, in about 30 MiB.
#   stock.sh 19|22 OUT.tar.xz
set -euo pipefail
version=${1:?19 or 22}
out=$(realpath "${2:?the output file}")
stock=$("$(dirname "$0")/../find-stock.sh" "$version")
system=/usr/lib/$(cc -print-multiarch)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir lib
cp -L "$stock" "$system/libLLVM.so.$version.1" lib/

# libLLVM links three large libraries that offloading never calls. Stand-ins that trap replace them.
for name in libz3.so.4 libedit.so.2 libxml2.so.2; do
  comm -12 <(nm -Du "lib/libLLVM.so.$version.1" | awk '{ sub(/@+/, "@", $2); print $2 }' | sort) \
    <(nm -D --defined-only "$system/$name" | awk '{ sub(/@+/, "@", $3); print $3 }' | sort) >symbols
  awk -F@ '{ print "void " $1 "(void) { __builtin_trap(); }" }' symbols >stub.c
  awk -F@ '$2 { names[$2] = names[$2] $1 ";" }
    END { for (tag in names) print tag " { global: " names[tag] " };"; print "STUB {};" }' \
    symbols >stub.map
  cc -shared -fPIC stub.c "-Wl,-soname,$name,--version-script=stub.map" -o "lib/$name"
done

tar -C lib -c . | xz -T0 --x86 --lzma2=preset=4 >"$out.part"
mv "$out.part" "$out"
