#!/bin/sh
set -e

OUTPUT_DIR="dist"
NAME="toolkit"

echo "Packing $NAME into $OUTPUT_DIR"
echo "Archive: $OUTPUT_DIR/$NAME.tar.gz"
