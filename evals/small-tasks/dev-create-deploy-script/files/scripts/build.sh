#!/bin/sh
set -e
echo "Building assets"
