"""Run the command that opens the app in a terminal, then train a model and quit, by keys."""

import os
import pty
import signal
import sys
import termios

SECONDS = 1200
STEPS = [(b"customer_id", b"r"), (b"ROC AUC", b"q")]
"""What the screen must show, and the key to press then."""


def main(command: str) -> int:
    pid, terminal = pty.fork()
    if pid == 0:
        os.execvpe("bash", ["bash", "-ec", command], os.environ | {"TERM": "xterm-256color"})
    termios.tcsetwinsize(terminal, (24, 80))
    signal.alarm(SECONDS)
    steps, shown = list(STEPS), b""
    try:
        while block := os.read(terminal, 65536):
            shown += block
            if steps and steps[0][0] in shown:
                os.write(terminal, steps.pop(0)[1])
                shown = b""
    except OSError:  # Linux's way of saying that the terminal has closed
        pass
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    if code or steps:
        print(shown[-4000:].decode(errors="replace"))
        print(f"Exit code {code}, with {len(steps)} steps left.")
        return 1
    print("The app opened, trained a model and quit.")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
