#!/bin/sh
# Prints each op that is missing from its family's test. The arguments are the
# folder of the .td files, and that of the tests.
for ops in "$1"/*Ops.td; do
  family=$(basename "$ops" Ops.td | tr '[:upper:]' '[:lower:]')
  [ "$family" = named ] && continue
  echo "family $family"
  sed -n 's/^def Named_[A-Za-z0-9]*Op : [^"]*"\([a-z0-9_]*\)".*/\1/p' "$ops" |
    while read -r op; do
      grep -q "CHECK.*named\.$op " "$2/$family.mlir" || echo "untested $op"
    done
done
