"""Reading the terminal's keys, and sending it frames."""

import os
from codecs import getincrementaldecoder
from functools import cached_property
from select import select

from textual._xterm_parser import XTermParser
from textual.constants import ESCAPE_DELAY
from textual.drivers.linux_driver import LinuxDriver

from foldwise.tui.shown import Shown

_IDLE_SECONDS = 0.1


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
        parser, decoder = XTermParser(), getincrementaldecoder("utf-8")("replace")
        patience = _IDLE_SECONDS
        while not self.exit_event.is_set():
            if select([self.fileno], [], [], patience)[0]:
                text = decoder.decode(os.read(self.fileno, 4096))
                messages, patience = parser.feed(text) if text else (), ESCAPE_DELAY
            else:
                messages, patience = parser.tick(), _IDLE_SECONDS
            for message in messages:
                self.process_message(message)
