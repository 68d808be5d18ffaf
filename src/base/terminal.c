#include "remguard/base/terminal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "remguard/base/escape.h"
#include "remguard/base/text.h"

static bool progress_is_shown;

static bool is_capable_terminal(int descriptor)
{
    const char *term = getenv("TERM");
    return isatty(descriptor) && !(term && equal(term, "dumb"));
}

bool terminal_wants_colour(int descriptor)
{
    const char *refused = getenv("NO_COLOR");
    return is_capable_terminal(descriptor) && !(refused && *refused);
}

static __attribute__((format(printf, 3, 0))) void paint(const Screen *screen, Colour colour,
                                                        const char *format, va_list arguments)
{
    static const char *const codes[] = {
        [BOLD] = "1", [DIM] = "2", [RED] = "1;31", [YELLOW] = "33", [GREEN] = "32", [MAGENTA] = "35"};
    bool painted = screen->coloured && colour != PLAIN;
    if (painted)
        fprintf(screen->file, "\033[%sm", codes[colour]);
    escape_arguments(screen->file, FOR_TERMINAL, format, arguments);
    if (painted)
        fputs("\033[0m", screen->file);
}

void say(const Screen *screen, Colour colour, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    paint(screen, colour, format, arguments);
    va_end(arguments);
}

void say_line(const Screen *screen, Colour colour, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    paint(screen, colour, format, arguments);
    va_end(arguments);
    end_line(screen);
}

void say_wrapped(const Screen *screen, size_t indent, size_t column, const char *text)
{
    enum { WIDTH = 100 };
    while (*(text += strspn(text, " "))) {
        size_t length = strcspn(text, " ");
        if (column > indent && column + length >= WIDTH) {
            end_line(screen);
            column = 0;
        }
        size_t gap = column < indent ? indent - column : column > 0;
        say(screen, PLAIN, "%*s%.*s", (int)gap, "", (int)length, text);
        column += gap + length;
        text += length;
    }
    end_line(screen);
}

void end_line(const Screen *screen)
{
    fputc('\n', screen->file);
}

void progress_show(const char *format, ...)
{
    if (!is_capable_terminal(STDERR_FILENO))
        return;
    /* A line that wraps can't be erased. */
    char text[200];
    struct winsize size = {0};
    bool measured = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, measured ? LESSER(sizeof text, size.ws_col) : 80, format, arguments);
    va_end(arguments);
    escape_between(stderr, FOR_TERMINAL, "\r\033[K", text, "");
    fflush(stderr);
    progress_is_shown = true;
}

void progress_clear(void)
{
    if (!progress_is_shown)
        return;
    fputs("\r\033[K", stderr);
    fflush(stderr);
    progress_is_shown = false;
}
