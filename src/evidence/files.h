/* Reading one file, for files.c and folders.c. */
#pragma once

#include "remguard/evidence/reader.h"

/* Objects, a record or a log, by its content. */
bool read_file(Reader *reader, const char *path, Error *error);
bool read_log_file(Reader *reader, const char *path, Error *error);
bool read_folder(Reader *reader, const char *folder, Error *error);
