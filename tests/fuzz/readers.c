/* JSON, YAML, watch frames and records, as check and as lint read them. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_begin();
    Error error;
    Collector collector = {.store.coverage.read_at = SOME_DAY};
    ObjectHandler handler = collector_handler(&collector);
    input_read_bytes("input", (const char *)data, size, &handler, &error);
    report_and_free_store(&collector.store);

    ReleaseSet set = {0};
    handler = release_set_sink(&set);
    input_read_bytes("input", (const char *)data, size, &handler, &error);
    review_and_free_set(&set);
    return 0;
}
