/* The lines of --logs. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_begin();
    Error error;
    Intake intake = {.ledger.reach.read_at = SOME_DAY};
    Sink sink = intake_sink(&intake);
    Stream stream = stream_of_bytes("log", (const char *)data, size);
    source_read_log(&stream, &sink, &error);
    intake_note(&intake, (Note){.type = NOTE_LOG_END, .span = intake.open_log});
    report_and_free_ledger(&intake.ledger);
    return 0;
}
