#!/usr/bin/env bats
# The check of which folder may include which.

load ../support/helpers

@test "an include in the wrong direction fails the check" {
    cd "$BATS_TEST_TMPDIR"
    mkdir -p src/deletion include/remguard/lint
    echo '#include "remguard/base/text.h"' >src/deletion/cascade.c
    echo '#include "remguard/deletion/deletion.h"' >include/remguard/lint/lint.h
    run -0 "$ROOT/scripts/check-includes" .
    printf '#include "%s"\n' remguard/programs/process.h ../lint/checks.h >>src/deletion/cascade.c
    run -1 "$ROOT/scripts/check-includes" .
    has "$output" 'src/deletion/cascade.c:2: deletion may not use programs/' 'cascade.c:3: deletion may not use ../'
}
