/* JSON, YAML, watch frames and records, as check and as lint read them. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_begin();
    check_input(data, size, input_read_objects_or_log);
    ReleaseSet set = {0};
    read_into_set(&set, (const char *)data, size);
    lint_and_free_set(&set);
    return 0;
}
