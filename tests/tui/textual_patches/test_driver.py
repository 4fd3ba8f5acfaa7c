import pytest

from foldwise.tui.textual_patches.driver import KeyParser


@pytest.mark.parametrize(
    ("received", "keys"),
    [
        ("\x1b5", ["escape", "5"]),
        ("j\x1bq", ["j", "escape", "q"]),
        ("\x1b\x1b/", ["escape", "escape", "slash"]),
        ("\x1b\x1b[A", ["escape", "up"]),
        ("\x1b[B\x1bOP", ["down", "f1"]),
        ("\x1bb", ["ctrl+left"]),
    ],
)
def test_esc_is_a_key_of_its_own_in_a_burst(received, keys):
    assert [event.key for event in KeyParser().feed(received)] == keys


def test_esc_in_pasted_text_presses_nothing():
    parser = KeyParser()
    (pasted,) = (*parser.feed("\x1b[200~a"), *parser.feed("\x1bqr\x1b[201~"))
    assert pasted.text == "aqr"
    assert [event.key for event in parser.feed("\x1bq")] == ["escape", "q"]
