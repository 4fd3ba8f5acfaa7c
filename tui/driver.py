"""Reading the terminal's keys, and sending it frames."""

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

from foldwise.tui.shown import Shown

_IDLE_SECONDS = 0.1
_MARKS = re.compile(r"(\x1b\[20[01]~|\x1b(?=[^\[Obf\x7f]))")
"""A paste's ends, and an Esc that begins neither a key's code nor a Mac's move by a word."""


class KeyParser(XTermParser):
    """Esc and the next key come together over a slow link. Textual takes them for Alt."""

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
    def shown(self) -> Shown:
        return Shown()

    def start_application_mode(self) -> None:
        self.shown.forget()
        super().start_application_mode()  # type: ignore[no-untyped-call]

    def write(self, data: str) -> None:
        if news := self.shown.news(data):
            super().write(news)

    def run_input_thread(self) -> None:
        """Textual's own takes a tenth of a second to see Esc, however short the escape delay."""
        parser, decoder = KeyParser(), getincrementaldecoder("utf-8")("replace")
        patience = _IDLE_SECONDS
        while not self.exit_event.is_set():
            if select([self.fileno], [], [], patience)[0]:
                text = decoder.decode(os.read(self.fileno, 4096))
                messages, patience = parser.feed(text), ESCAPE_DELAY
            else:
                messages, patience = parser.tick(), _IDLE_SECONDS
            for message in messages:
                self.process_message(message)
