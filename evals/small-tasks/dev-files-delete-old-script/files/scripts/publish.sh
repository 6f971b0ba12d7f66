#!/bin/sh
set -e
echo "Publishing site"
