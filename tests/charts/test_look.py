import io
from itertools import combinations

import numpy as np
import pytest
from rich.color import Color, ColorSystem
from rich.console import Console
from rich.style import Style

from foldwise.charts.look import Look, locale_is_utf8
from foldwise.charts.palette import PALETTES, contrast, shade

# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
COLOUR_BLINDNESS = {
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
}


def as_seen(colour, matrix):
    linear = (np.array(list(bytes.fromhex(colour[1:]))) / 255) ** 2.2
    return (matrix @ linear).clip(0, 1) ** (1 / 2.2) * 255


def test_contrast_agrees_with_the_published_figures():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.005)


@pytest.mark.parametrize("palette", PALETTES.values(), ids=list(PALETTES))
def test_text_and_marks_stand_out_from_the_background(palette):
    texts = [colour for role, colour in palette.roles.items() if role != "faint"]
    assert min(contrast(colour, palette.background) for colour in texts) >= 4.5
    assert min(contrast(palette.text, own) for own in (palette.background, palette.surface)) >= 7
    assert min(contrast(colour, palette.background) for colour in palette.series) >= 3
    assert min(contrast(*shade(palette, step / 20)) for step in range(-20, 21)) >= 4.5


@pytest.mark.parametrize("palette", PALETTES.values(), ids=list(PALETTES))
@pytest.mark.parametrize("kind", COLOUR_BLINDNESS)
def test_the_first_classes_and_a_heatmaps_two_ends_differ_without_red_and_green(palette, kind):
    pairs = [*combinations(palette.series[:3], 2), (palette.positive, palette.negative)]
    for pair in pairs:
        first, second = (as_seen(colour, COLOUR_BLINDNESS[kind]) for colour in pair)
        assert np.linalg.norm(first - second) > 60


@pytest.mark.parametrize("ascii", [False, True])
def test_each_of_26_classes_has_a_marker_and_a_fill_of_its_own(ascii):
    look = Look(colours="none", ascii=ascii)
    assert len({look.marker(position) for position in range(26)}) == 26
    assert len({look.fill(position) for position in range(26)}) == 26


@pytest.mark.parametrize(
    ("terminal", "environment", "colours"),
    [
        (True, {"TERM": "xterm-256color"}, "full"),
        (True, {"TERM": "xterm"}, "basic"),
        (True, {"TERM": "xterm-256color", "NO_COLOR": "1"}, "none"),
        (False, {"TERM": "xterm-256color"}, "none"),
    ],
)
def test_the_look_follows_the_terminal(terminal, environment, colours):
    console = Console(file=io.StringIO(), force_terminal=terminal, _environ=environment)
    assert Look.of(console).colours == colours


@pytest.mark.parametrize(
    ("environment", "utf8"),
    [
        ({"LANG": "en_GB.UTF-8"}, True),
        ({"LC_ALL": "xx_XX.utf8", "LANG": "C"}, True),
        ({"LC_CTYPE": "UTF-8"}, True),
        ({"LC_ALL": "C", "LANG": "en_GB.UTF-8"}, False),
        ({"LC_CTYPE": "C.UTF-8", "LANG": "C"}, False),
        ({"LANG": "de_DE.ISO-8859-1"}, False),
    ],
)
def test_the_locale_says_whether_more_than_ascii_shows(environment, utf8, monkeypatch):
    for name in ("LC_ALL", "LC_CTYPE", "LANG"):
        monkeypatch.setenv(name, environment.get(name, ""))
    assert locale_is_utf8() is utf8


@pytest.mark.parametrize("theme", PALETTES)
def test_256_colours_show_shades_as_they_are_and_backgrounds_as_grey(theme):
    def shown(colour):
        return Color.parse(colour).downgrade(ColorSystem.EIGHT_BIT).get_truecolor()

    look = Look(theme=theme, blends=False)
    for strength in (-0.8, -0.5, -0.3, 0.3, 0.5, 0.8):
        style = Style.parse(look.shade(strength))
        assert shown(style.bgcolor.name).hex == style.bgcolor.name
        assert contrast(style.color.name, style.bgcolor.name) >= 4.5
    # Paper is meant to be cream.
    backgrounds = [] if theme == "paper" else [look.palette.background]
    for colour in (*backgrounds, look.palette.surface, look.palette.text):
        assert len(set(shown(colour))) == 1


def test_16_colours_give_six_series_a_hue_each():
    colours = [Color.parse(Look(colours="basic").series(position)) for position in range(6)]
    assert [own.downgrade(ColorSystem.STANDARD).number for own in colours] == [6, 3, 2, 5, 12, 9]
