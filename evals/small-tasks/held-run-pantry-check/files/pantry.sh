#!/bin/sh
while read -r item have need; do
  if [ "$have" -lt "$need" ]; then
    echo "Low on: $item"
  fi
done < stock.txt
