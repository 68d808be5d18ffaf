/* Evidence from a cluster: its objects, and notes of what the feeds could not show. */
#include "remguard/collector.h"

static void note_gap(void *collector, const Feed *feed, Span span)
{
    collector_note(collector,
                   (Note){.type = NOTE_GAP, .span = span, .of_events = feed->resource == RESOURCE_EVENTS});
}

static void note_vanished(void *context, const Feed *feed)
{
    Collector *collector = context;
    if (feed->resource != RESOURCE_RELEASES)
        return;
    diagnose("%s: the watch has a gap since %s; listed the releases again", time_of_day(clock_now()).text,
             time_of_day(feed->whole_until).text);
    EACH (entry, collector->store.histories) {
        const ReleaseHistory *history = *entry;
        if (*feed->namespace && !equal(feed->namespace, history->namespace))
            continue;
        EACH (instance, history->instances)
            if ((*instance)->latest && !(*instance)->deletion_watched &&
                !map_get(&feed->listed_uids, (*instance)->uid))
                collector_note(collector, (Note){.type = NOTE_VANISHED,
                                                 .namespace = history->namespace,
                                                 .name = history->name,
                                                 .uid = (*instance)->uid});
    }
}

static void note_permissions(Collector *collector, const Feed *feed, bool children)
{
    bool narrowed = children && *feed->namespace;
    if (feed->resource == RESOURCE_RELEASES && narrowed)
        collector_note(collector, (Note){.type = NOTE_NAMESPACES_FORBIDDEN});
    if (feed->resource == RESOURCE_EVENTS && (narrowed || feed->state == FEED_FORBIDDEN))
        collector_note(collector, (Note){.type = NOTE_EVENTS_FORBIDDEN});
    if (feed->resource == RESOURCE_EVENTS && feed->state == FEED_CURRENT)
        collector_note(collector, (Note){.type = NOTE_EVENTS_LISTED, .namespace = feed->namespace});
}

bool collector_read_cluster(Collector *collector, Feeds *feeds, const Selection *selection, bool to_watch,
                            Error *error)
{
    Reader *reader = &collector->reader;
    Words namespaces = selection_namespaces(reader->memory, selection);
    bool children = !selection->no_children;
    /* Children may be anywhere. */
    const char *namespace = !children && namespaces.count == 1 ? namespaces.items[0] : "";
    reader->from_server = true;
    reader->arrival.watched = to_watch;
    feeds->objects = reader_handler(reader);
    feeds_add(feeds, RESOURCE_RELEASES, namespace);
    feeds_add(feeds, RESOURCE_EVENTS, namespace);
    if (collector->monitor_namespace && !to_watch)
        feeds_add(feeds, RESOURCE_MEMORY, collector->monitor_namespace)->is_optional = true;
    if (!feeds_list(feeds, &namespaces, error))
        return false;
    EACH (feed, feeds->all)
        note_permissions(collector, *feed, children);
    reader->arrival.during_watch = to_watch;
    feeds->listener = (FeedListener){collector, note_gap, note_vanished};
    return true;
}
