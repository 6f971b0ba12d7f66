#!/bin/sh
for n in 5 4 3 2 1; do
  echo "$n"
done
echo Liftoff
