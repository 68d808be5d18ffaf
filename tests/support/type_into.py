#!/usr/bin/env python3
"""Usage: type_into.py SHELL SETUP LINE

Runs SETUP in an interactive shell on a terminal, types LINE and a tab, and prints the completed line.
"""

import os
import pty
import re
import shlex
import signal
import sys
from pathlib import Path

LINE_START = "\x01"
TIME_LIMIT_SECONDS = 60


def read_until(terminal: int, pattern: str) -> re.Match[str]:
    seen = ""
    while not (match := re.search(pattern, seen)):
        seen += os.read(terminal, 4096).decode(errors="replace")
    return match


def main() -> None:
    shell, setup, line = sys.argv[1:]
    signal.alarm(TIME_LIMIT_SECONDS)
    pid, terminal = pty.fork()
    if pid == 0:
        command = shlex.split(shell)
        os.execvpe(command[0], command, {**os.environ, "TERM": "xterm", "HOME": str(Path.cwd())})
    os.write(terminal, f"{setup}; printf 'set%s\\n' up\n".encode())
    # Keys typed before the line editor is back would not reach it.
    read_until(terminal, r"(?s)setup.*\x1b\[\?2004h")
    os.write(terminal, f"{line}\t{LINE_START}printf '<%s>' begin \n".encode())
    words = read_until(terminal, r"<begin>((?:<[^>]*>)+)[^<]").group(1)
    print(" ".join(re.findall(r"<([^>]*)>", words)))
    os.kill(pid, signal.SIGKILL)


if __name__ == "__main__":
    main()
