/* JSON, YAML, watch frames and records, as check and as lint read them. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_begin();
    Error error;
    Intake intake = {.ledger.reach.read_at = SOME_DAY};
    Sink sink = intake_sink(&intake);
    source_read_bytes("input", (const char *)data, size, &sink, &error);
    report_and_free_ledger(&intake.ledger);

    Estate estate = {0};
    sink = estate_sink(&estate);
    source_read_bytes("input", (const char *)data, size, &sink, &error);
    review_and_free_estate(&estate);
    return 0;
}
