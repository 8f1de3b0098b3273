#!/usr/bin/env bash
# The README's C program builds and runs, and its diagnosis is the one printed. A doctest covers its Rust.
# shellcheck source=c-tests/harness.sh
. c-tests/harness.sh

block() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" README.md; }

# Builds the program, with the sed script $1 applied, and runs it against the mock driver.
run_edited() {
    block c | sed "$1" >"$work/add.c"
    cd "$work" || return
    # shellcheck disable=SC2046
    "${CC:-cc}" -std=c99 -Wall -Wextra -pedantic -Werror add.c \
        $(PKG_CONFIG_PATH=$CUDRV_OUT/lib/pkgconfig pkg-config --cflags --libs cudrv) -lcuda
    cd "$CUDRV_OUT" && LD_LIBRARY_PATH=mock "$work/a.out" 2>&1
}

runs() {
    need pkg-config
    run_edited ''
}

diagnoses() {
    need pkg-config
    expect "$(run_edited s/push_i32/push_f32/ || true)" "$(block text)"
}

check "the README's C program runs" runs
check "the README's diagnosis is real" diagnoses
