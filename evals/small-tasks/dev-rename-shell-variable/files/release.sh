#!/bin/sh
set -e

OUTD="dist"
NAME="toolkit"

echo "Packing $NAME into $OUTD"
echo "Archive: $OUTD/$NAME.tar.gz"
