"""Running other programs: commands that finish, and servers that outlive their starter."""

import fcntl
import os
import signal
import socket
import subprocess
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from api import LOOPBACK
from common import LabError, wait_for

LOG_TAIL_LINES = 20


def free_ports(count: int) -> list[int]:
    # All are held at once, so that they differ.
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


def run(argv: Sequence[str], environment: dict[str, str] | None = None, stdin: str = "") -> str:
    """Return the command's output, or raise LabError with its complaint."""
    result = subprocess.run(argv, env=environment, input=stdin, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise LabError(f"{argv[0]} exited with status {result.returncode}: {result.stderr.strip()}")
    return result.stdout


class Server:
    """A detached process, known by NAME.pid and NAME.log in a directory.

    Its output holds a lock on the log for as long as it lives. So a stale pid file never gets another
    process killed, and a zombie that nobody reaps does not pass for running.
    """

    def __init__(self, directory: Path, name: str) -> None:
        self.name = name
        self.log = directory / f"{name}.log"
        self._pid_file = directory / f"{name}.pid"

    def start(self, argv: Sequence[str], environment: dict[str, str]) -> None:
        if self.is_running():
            raise LabError(f"{self.name} is already running")
        with self.log.open("ab") as log:
            fcntl.flock(log, fcntl.LOCK_EX)
            # Popen closes all other descriptors; bats would wait forever on an inherited fd 3.
            process = subprocess.Popen(
                argv,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            self._pid_file.write_text(f"{process.pid}\n")

    def is_running(self) -> bool:
        try:
            with self.log.open("rb") as log:
                fcntl.flock(log, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def wait_until(self, is_ready: Callable[[], bool], seconds: float) -> None:
        """Raise LabError, with the end of the log, if the server dies or is not ready in time."""

        def probe() -> bool:
            if not self.is_running():
                raise LabError(f"{self.name} exited")
            return is_ready()

        try:
            wait_for(probe, seconds, f"{self.name} was not ready", pause=0.1)
        except LabError as error:
            tail = self.log.read_text(errors="replace").splitlines()[-LOG_TAIL_LINES:]
            raise LabError("\n".join([f"{error}; the end of {self.log}:", *tail])) from None

    def kill(self, how: signal.Signals = signal.SIGKILL) -> None:
        if self.is_running():
            with suppress(ProcessLookupError):
                os.killpg(int(self._pid_file.read_text()), how)
            wait_for(lambda: not self.is_running(), 30, f"{self.name} did not die", pause=0.02)
        self._pid_file.unlink(missing_ok=True)
