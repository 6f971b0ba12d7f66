#!/bin/sh
. ./build.conf
echo "$APP-$VERSION-b$((LAST_BUILD + 1))"
