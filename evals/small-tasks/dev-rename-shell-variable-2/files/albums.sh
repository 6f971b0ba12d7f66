#!/bin/sh
DST="photos"
mkdir -p "$DST/spring" "$DST/summer"
echo "Albums ready in $DST"
