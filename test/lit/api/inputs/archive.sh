#!/bin/sh
# Makes a static library, with arguments as the program cache passes them.
#   archive.sh OBJECT -o ARCHIVE
rm -f "$3"
exec ar rcs "$3" "$1"
