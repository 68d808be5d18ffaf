/* The files of a chart and of its subcharts, from folders and from archives. */
#include <stdlib.h>
#include <zlib.h>

#include "locate.h"
#include "remguard/programs/scratch.h"

/* The layout of a tar header. */
enum {
    TAR_BLOCK = 512,
    NAME_SIZE = 100,
    SIZE_OFFSET = 124,
    TYPE_OFFSET = 156,
    PREFIX_OFFSET = 345,
    PREFIX_SIZE = 155
};
/* helm's own limit on what an archive holds. */
enum { UNPACKED_LIMIT = 100 << 20, DEEPEST_ARCHIVE = 10 };

/* An archive has one folder at its top, in whose place `folder` stands. A broken one is left for helm to
 * refuse. */
static void visit_archive(Arena *arena, const ChartVisitor *visitor, const char *path, const char *folder,
                          int depth)
{
    gzFile archive = gzopen(path, "rbe");
    char header[TAR_BLOCK + 1] = "";
    while (archive && gzread(archive, header, TAR_BLOCK) == TAR_BLOCK && *header) {
        unsigned long size = strtoul(header + SIZE_OFFSET, NULL, 8);
        if (size > UNPACKED_LIMIT || gztell(archive) > UNPACKED_LIMIT)
            break;
        const char *name = arena_format(arena, "%.*s%s%.*s", PREFIX_SIZE, header + PREFIX_OFFSET,
                                        header[PREFIX_OFFSET] ? "/" : "", NAME_SIZE, header);
        const char *unpacked = arena_format(arena, "%s%s", folder, name + strcspn(name, "/"));
        char *text = xcalloc(size + TAR_BLOCK, 1);
        bool is_file =
            gzread(archive, text, (unsigned)((size + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK)) >= 0 &&
            strchr("0", header[TYPE_OFFSET]) && strchr(name, '/') && !strstr(name, "/../");
        if (is_file && !path_has_extension(name, "tgz")) {
            visitor->visit(visitor->context, &(ChartFile){name, unpacked, text});
        } else if (is_file && depth < DEEPEST_ARCHIVE) {
            const char *copy = scratch_path(arena, "subchart");
            scratch_write_bytes(copy, text, size);
            visit_archive(arena, visitor, copy, arena_format(arena, "%s.d", unpacked), depth + 1);
        }
        free(text);
    }
    if (archive)
        gzclose_r(archive);
}

void visit_chart_files(Arena *arena, const char *chart, const ChartVisitor *visitor)
{
    EACH_OF (entry, folder_entries(arena, chart)) {
        SCOPED_ARENA read = {0};
        const char *name = path_below(entry->path, chart);
        bool is_archive = !*name || path_has_extension(name, "tgz");
        const char *text =
            entry->obstacle || is_archive ? NULL : text_of_file(&read, entry->path, IGNORED_ERROR);
        if (text)
            visitor->visit(visitor->context, &(ChartFile){name, name, text});
        else if (!entry->obstacle && is_archive)
            visit_archive(arena, visitor, entry->path, *name ? arena_format(arena, "%s.d", name) : ".", 0);
    }
}
