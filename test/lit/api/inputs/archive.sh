#!/bin/sh
# Makes a static library, with arguments as the program cache passes them.
#   archive.sh -c -o ARCHIVE OBJECT...
archive=$3
shift 3
rm -f "$archive"
exec ar rcs "$archive" "$@"
