#!/bin/sh
# Print a warehouse label
ITEM="Hex bolts M8"
SHELF="C14"

echo "Item: $ITEM"
echo "Shelf: $SHELF"
