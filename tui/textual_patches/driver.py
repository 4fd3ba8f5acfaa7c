"""A terminal driver that sees Esc promptly, and sends only the changes in each frame."""

import os
import re
from codecs import getincrementaldecoder
from collections.abc import Iterable
from functools import cached_property
from select import select

from textual._xterm_parser import BRACKETED_PASTE_END, BRACKETED_PASTE_START, XTermParser
from textual.constants import ESCAPE_DELAY
from textual.drivers.linux_driver import LinuxDriver
from textual.events import Key
from textual.message import Message

from foldwise.tui.frame_diff import FrameDiff

_IDLE_SECONDS = 0.1
_MARKS = re.compile(r"(\x1b\[20[01]~|\x1b(?=[^\[Obf\x7f]))")
"""The start or end of a paste, or an Esc that begins no key code or macOS word movement."""


class KeyParser(XTermParser):
    """Reads Esc followed at once by a key as two keys. Textual would read it as Alt+key."""

    _pasting = False

    def feed(self, data: str) -> Iterable[Message]:
        for at, piece in enumerate(_MARKS.split(data)):
            if at % 2 and piece == "\x1b":
                if not self._pasting:
                    yield Key("escape", piece)
            elif piece:
                if piece in (BRACKETED_PASTE_START, BRACKETED_PASTE_END):
                    self._pasting = piece == BRACKETED_PASTE_START
                yield from super().feed(piece)


class Driver(LinuxDriver):
    @cached_property
    def frame_diff(self) -> FrameDiff:
        return FrameDiff()

    def start_application_mode(self) -> None:
        self.frame_diff.reset()
        super().start_application_mode()  # type: ignore[no-untyped-call]

    def write(self, data: str) -> None:
        if changes := self.frame_diff.changes(data):
            super().write(changes)

    def run_input_thread(self) -> None:
        """Read keys. Textual's loop takes 0.1 seconds to see Esc, whatever the escape delay."""
        parser, decoder = KeyParser(), getincrementaldecoder("utf-8")("replace")
        timeout = _IDLE_SECONDS
        while not self.exit_event.is_set():
            if select([self.fileno], [], [], timeout)[0]:
                text = decoder.decode(os.read(self.fileno, 4096))
                messages, timeout = parser.feed(text), ESCAPE_DELAY
            else:
                messages, timeout = parser.tick(), _IDLE_SECONDS
            for message in messages:
                self.process_message(message)
