#!/bin/sh
PHOTO_DIR="photos"
mkdir -p "$PHOTO_DIR/spring" "$PHOTO_DIR/summer"
echo "Albums ready in $PHOTO_DIR"
