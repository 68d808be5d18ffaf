/* The lines of --logs. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_begin();
    check_input(data, size, input_read_log);
    return 0;
}
