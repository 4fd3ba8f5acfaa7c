import pyte
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.tui.frame_diff import FrameDiff

STYLES = st.tuples(
    st.sampled_from(["", "1", "1;7", "4"]),
    st.sampled_from(["", "31", "92", "38;5;41", "38;2;1;2;3", "38;2;3;31;44"]),
    st.sampled_from(["", "44", "101", "48;5;7", "48;2;1;2;3"]),
).map(lambda parts: ";".join(filter(None, parts)))
WORDS = st.text("ab ⣀", min_size=1, max_size=6)
TEXTS = WORDS | st.tuples(WORDS, WORDS).map((" " * 17).join)
RUNS = st.lists(st.tuples(STYLES, TEXTS), max_size=3)
FRAMES = st.lists(st.tuples(st.integers(1, 3), st.integers(1, 6), RUNS), min_size=1, max_size=3)


def spelled(frame):
    return "\n".join(
        f"\x1b[{y};{x}H"
        + "".join(f"\x1b[{style}m{text}\x1b[0m" if style else text for style, text in runs)
        for y, x, runs in frame
    )


def cells(output):
    screen = pyte.Screen(100, 4)
    pyte.Stream(screen).feed(output)
    return [[visible(screen.buffer[y][x]) for x in range(100)] for y in range(4)]


def visible(cell):
    return cell.bg if cell.data == " " and not (cell.reverse or cell.underscore) else cell


@settings(max_examples=100)
@given(st.lists(FRAMES, max_size=6))
def test_the_changes_draw_the_same_screen_as_the_whole_frames(frames):
    whole = [*map(spelled, frames)]
    assert cells("".join(map(FrameDiff().changes, whole))) == cells("".join(whole))


def test_a_steep_line_is_drawn_in_steps_from_the_cursor():
    frame_diff, rows = FrameDiff(), (1, 2, 3)
    blank = spelled([(y, 1, [("", " " * 40)]) for y in rows])
    line = spelled([(y, 30 - y, [("", "⡜")]) for y in rows])
    drawn = frame_diff.changes(blank), frame_diff.changes(line)
    assert drawn[1].startswith("\x1b[1;29H⡜\x1bD\b\b⡜\x1bD\b\b⡜")
    assert cells("".join(drawn)) == cells(blank + line)


@pytest.mark.parametrize("text", ["⡜" * 11, "★", "東京"])
def test_no_step_starts_from_the_right_edge_or_after_text_of_uncertain_width(text):
    frame_diff = FrameDiff()
    frame_diff.changes(spelled([(y, 1, [("", " " * 40)]) for y in (1, 2)]))
    assert "\x1b[2;31Hx" in frame_diff.changes(f"\x1b[1;30H{text}\x1b[2;31Hx")


def test_a_dot_that_moves_is_erased_and_drawn_with_one_move():
    frame_diff = FrameDiff()
    frame_diff.changes(spelled([(1, 1, [("31;44", "⡜"), ("37;44", " ")])]))
    moved = frame_diff.changes(spelled([(1, 1, [("37;44", " "), ("31;44", "⡜")])]))
    assert moved.startswith("\x1b[0;31;44m\x1b[1;1H ⡜")


def test_only_the_words_that_changed_are_sent():
    frame_diff = FrameDiff()
    frame_diff.changes("\x1b[3;1Hdone 19 of 60 fits")
    assert frame_diff.changes("\x1b[3;1Hdone 19 of 60 fits") == ""
    assert frame_diff.changes("\x1b[3;1Hdone 29 of 60 fits") == "\x1b[3;6H29\x1b[0m\x1b[3;19H"


def test_of_a_bar_only_the_new_cells_are_sent():
    frame_diff = FrameDiff()
    frame_diff.changes("\x1b[1;1H████░░░░")
    assert frame_diff.changes("\x1b[1;1H█████░░░").startswith("\x1b[1;5H█\x1b")


def test_a_long_gap_between_changes_is_not_sent():
    frame_diff, gap = FrameDiff(), " " * 30
    frame_diff.changes(f"\x1b[1;1Hsvm{gap}0.85")
    assert frame_diff.changes(f"\x1b[1;1Hknn{gap}0.79").startswith("\x1b[1;1Hknn\x1b[34G0.79")


def test_the_pointers_shape_is_sent_only_when_it_changes():
    arrow, beam = "\x1b]22;default\a", "\x1b]22;text\a"
    assert [*map(FrameDiff().changes, (arrow, arrow, beam, arrow))] == [arrow, "", beam, arrow]


def test_a_colour_that_stays_is_not_sent_again():
    frame = spelled([(1, 1, [("38;5;1;48;5;9", "a"), ("38;5;2;48;5;9", "b")])])
    assert "a\x1b[38;5;2mb" in FrameDiff().changes(frame)


def test_each_colour_is_sent_once_in_a_frame():
    frame = spelled([(y, 1, [("31;44", "name"), ("32;44", "score")]) for y in (1, 2, 3)])
    sent = FrameDiff().changes(frame)
    assert (sent.count("31"), sent.count("32"), sent.count("score")) == (1, 1, 3)


def test_spaces_are_sent_again_only_if_they_look_different():
    frame_diff = FrameDiff()
    frame_diff.changes(spelled([(1, 1, [("31;44", "   ")])]))
    assert frame_diff.changes(spelled([(1, 1, [("1;32;44", "   ")])])) == ""
    assert "   " in frame_diff.changes(spelled([(1, 1, [("7;32;44", "   ")])]))


def test_text_with_wide_characters_is_sent_whole_when_any_of_it_changes():
    frame_diff = FrameDiff()
    frame_diff.changes("\x1b[1;1H東京 1")
    assert frame_diff.changes("\x1b[1;1H東京 1") == ""
    assert "\x1b[1;1H東京 2" in frame_diff.changes("\x1b[1;1H東京 2")
    frame_diff.changes("\x1b[1;2Hx")
    assert "\x1b[1;1H東京 2" in frame_diff.changes("\x1b[1;1H東京 2")
