from xml.etree import ElementTree

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from foldwise.tui.demo.screenshot import Frame


def drawn(*segments, caption=""):
    """Return the elements of a frame of one line, by their tag."""
    root = ElementTree.fromstring(Frame("", [Strip(segments)], caption).svg())
    return [(element.tag.partition("}")[2], element) for element in root]


def test_words_stay_text_whatever_they_hold():
    markup = '</text><script>a&b</script> "'
    elements = drawn(Segment(markup), caption=f"{markup}\x00")
    assert [tag for tag, _ in elements] == ["title", "rect", "text"]
    assert elements[-1][1].text == markup


def test_a_wide_letter_takes_two_cells_of_nine_pixels():
    places = {own.text: int(own.get("x")) for tag, own in drawn(Segment("日a  b")) if tag == "text"}
    assert (places["a"] - places["日"], places["b"] - places["a"]) == (18, 27)


def test_braille_is_drawn_a_dot_at_a_time_in_its_colour():
    _, path = drawn(Segment("⠉⡇", Style(color="#ff0000")))[-1]
    assert (path.get("fill"), path.get("d").count("M")) == ("#ff0000", 6)
