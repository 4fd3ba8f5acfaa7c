import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from foldwise.charts.look import PLAIN
from foldwise.text.ascii import redraw_in_ascii, spell_in_ascii
from foldwise.text.safe import literal, safe, shorten, shorten_middle, shorten_phrase

anything = st.text(st.characters(exclude_categories=()) | st.sampled_from("体\u0301\u200d\x1b\n"))


@pytest.mark.parametrize(
    ("given_text", "shown"),
    [
        ("a[/] w [kg] :smile:", "a[/] w [kg] :smile:"),
        ("two\nlines\tand\u2028more", "two lines and more"),
        ("\x1b[31mred\x9b\x00", "\ufffd[31mred\ufffd\ufffd"),
        ("abc\u202efed", "abc\ufffdfed"),
        ("cafe\u0301", "café"),
        ("\u0301x", "x"),
        ("x" + "\u0316" * 50, "x" + "\u0316" * 3),
        ("zero\u200bwidth", "zerowidth"),
        ("bad\udcffbyte", "bad\ufffdbyte"),
        ("体重 हिन्दी ภาษาไทย", "体重 हिन्दी ภาษาไทย"),
    ],
)
def test_text_shows_as_written_unless_a_terminal_would_act_on_it(given_text, shown):
    assert safe(given_text) == shown
    assert literal(given_text).plain == shown
    assert literal(given_text).spans == []


@given(anything)
def test_safe_text_has_no_controls_and_can_be_encoded(text):
    shown = safe(text)
    assert not {unicodedata.category(sign) for sign in shown} & {"Cc", "Cf", "Cs", "Zl", "Zp"}
    assert shown.encode().decode() == shown


@given(anything, st.integers(-2, 20), st.sampled_from([shorten, shorten_middle]))
def test_shortened_text_fits_and_says_that_it_was_cut(text, width, cut):
    text = safe(text)
    short = cut(text, width)
    assert cell_len(short) <= max(width, 0)
    assert short == text or width < 2 or "…" in short


def test_a_wide_character_is_never_halved():
    assert shorten("体重体重", 6) == "体重…"
    assert shorten_middle("体重の平均値", 7) == "体重…値"


@given(anything)
def test_ascii_stands_in_for_everything_at_the_same_width(text):
    text = safe(text)
    assert spell_in_ascii(text).isascii()
    assert redraw_in_ascii(text).isascii()
    assert len(redraw_in_ascii(text)) == cell_len(text)


PARTS = st.sampled_from(["satisfaction", "with", "the", "first", "second", "1", "2", "顧客"])


@given(
    st.lists(st.lists(PARTS, min_size=1, max_size=9), min_size=1, max_size=9),
    st.sampled_from("_ "),
    st.integers(8, 30),
)
def test_different_names_stay_different_when_shortened(parts, joint, width):
    names = [f"customer{joint}survey{joint}{joint.join(each)}{joint}in_total" for each in parts]
    short = PLAIN.names(names, width)
    assert len(set(short)) == len(set(names))
    assert all(cell_len(name) <= width for name in short)


@pytest.mark.parametrize("width", range(5, 45))
def test_a_phrase_is_never_cut_within_a_number(width):
    phrase = "mass = 1,358.5 (usually -32 to 136), gain 12%"
    short = shorten_phrase(phrase, width)
    assert cell_len(short) <= width and phrase.startswith(short[:-1])
    numbers = re.compile(r"-?\d(?:[\d.,]*[\d%])?")
    assert set(numbers.findall(short)) <= set(numbers.findall(phrase))
