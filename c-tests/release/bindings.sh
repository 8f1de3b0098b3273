#!/bin/sh
# The raw bindings against each toolkit's headers. It builds many dependants, and so is slow.
exec scripts/rust-tests --test raw_bindings
