/* The lines of --logs. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_begin();
    Error error;
    Collector collector = {.store.coverage.read_at = SOME_DAY};
    ObjectHandler handler = collector_handler(&collector);
    Stream stream = stream_of_bytes("log", (const char *)data, size);
    input_read_log(&stream, &handler, &error);
    collector_note(&collector, (Note){.type = NOTE_LOG_END, .span = collector.open_log});
    report_and_free_store(&collector.store);
    return 0;
}
