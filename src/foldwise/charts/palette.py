"""The colours of each theme. Series use Okabe and Ito's colour-blind-safe hues."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

Role: TypeAlias = Literal["muted", "faint", "accent", "good", "info", "warning", "danger"]
ThemeName: TypeAlias = Literal["dark", "light", "ember", "paper", "contrast"]


@dataclass(frozen=True, kw_only=True)
class Palette:
    """A theme's colours. Greys are nearly neutral, or 256 colours would show them as blue."""

    dark: bool
    background: str
    surface: str
    """Behind bars and dialogs, and behind the row of a cursor."""
    text: str
    roles: dict[Role, str]
    series: tuple[str, ...]
    positive: str
    """The strongest shade of a heatmap."""
    negative: str
    positive_steps: tuple[str, ...]
    """Shades from weak to strong that exist among 256 colours, where blends would change hue."""
    negative_steps: tuple[str, ...]


DARK = Palette(
    dark=True,
    background="#14161a",
    surface="#272b32",
    text="#e0e2e5",
    roles={
        "muted": "#929dab",
        "faint": "#566170",
        "accent": "#56b4e9",
        "good": "#3cc79b",
        "info": "#56b4e9",
        "warning": "#e9b13c",
        "danger": "#ff7b5c",
    },
    series=("#56b4e9", "#e69f00", "#2fbf91", "#dd8ab8", "#f0e442", "#8c8cff", "#f0703c", "#b8c0c8"),
    positive="#56b4e9",
    negative="#e69f00",
    positive_steps=("#262626", "#005f87", "#0087af", "#5fafd7"),
    negative_steps=("#262626", "#875f00", "#af8700", "#d7af00"),
)

LIGHT = Palette(
    dark=False,
    background="#fcfcfa",
    surface="#e8e9eb",
    text="#1f2226",
    roles={
        "muted": "#5a6572",
        "faint": "#a3acb7",
        "accent": "#0067a3",
        "good": "#007553",
        "info": "#0067a3",
        "warning": "#8f5f00",
        "danger": "#b83a10",
    },
    series=("#0072b2", "#c47a00", "#008a64", "#b5548c", "#7d7400", "#5548c8", "#c4420c", "#4d555e"),
    positive="#2f93d2",
    negative="#e08a1e",
    positive_steps=("#eeeeee", "#afd7ff", "#87d7ff", "#5fafd7"),
    negative_steps=("#eeeeee", "#ffd7af", "#ffd787", "#ffaf5f"),
)

EMBER = replace(
    DARK,
    background="#1f1d1b",
    surface="#35312d",
    text="#e6e3df",
    roles=DARK.roles | {"muted": "#aba196", "faint": "#6b635a", "accent": "#f2b263"},
    series=("#7dbde8", "#f0a030", "#45b08c", "#e096b8", "#efe27a", "#a79cf5", "#f07f50", "#c7bfb5"),
    positive="#7dbde8",
    negative="#f0a030",
)

PAPER = replace(
    LIGHT,
    background="#faf4e6",
    surface="#e6e4df",
    text="#2b2926",
    roles=LIGHT.roles | {"muted": "#6a6155", "faint": "#b0a797", "accent": "#8a4712"},
    series=("#0068a8", "#b87000", "#007d5a", "#a94a80", "#756c00", "#5548c8", "#b83a10", "#57514a"),
)

CONTRAST = replace(
    DARK,
    background="#000000",
    surface="#303030",
    text="#ffffff",
    roles={
        "muted": "#c8c8c8",
        "faint": "#8a8a8a",
        "accent": "#ffe14d",
        "good": "#4df0b8",
        "info": "#7fd0ff",
        "warning": "#ffc14d",
        "danger": "#ff9a80",
    },
    series=("#6cc8ff", "#ffb000", "#2fc896", "#ff9fd2", "#fff566", "#a8a8ff", "#ff8a57", "#e0e0e0"),
    positive="#6cc8ff",
    negative="#ffb000",
)

PALETTES: dict[ThemeName, Palette] = {
    "dark": DARK,
    "light": LIGHT,
    "ember": EMBER,
    "paper": PAPER,
    "contrast": CONTRAST,
}

# For terminals of 16 colours, where the nearest match would turn most hues grey. These values
# stand for the terminal's own colours; by name, Textual would swap them for those of its theme.
_CYAN, _YELLOW, _GREEN, _MAGENTA = "#00aaaa", "#aa5500", "#00aa00", "#aa00aa"
_BRIGHT_BLUE, _BRIGHT_RED = "#5555ff", "#ff5555"

BASIC_ROLES: dict[Role, str] = {
    "muted": "dim",
    "faint": "dim",
    "accent": _CYAN,
    "good": _GREEN,
    "info": _CYAN,
    "warning": _YELLOW,
    "danger": _BRIGHT_RED,
}
BASIC_SERIES = (_CYAN, _YELLOW, _GREEN, _MAGENTA, _BRIGHT_BLUE, _BRIGHT_RED)


def blend(start: str, end: str, share: float) -> str:
    """Return the colour that lies `share` of the way from `start` to `end`."""
    pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def contrast(first: str, second: str) -> float:
    """Return the contrast of two colours as WCAG defines it, from 1 to 21."""
    darker, lighter = sorted((_luminance(first), _luminance(second)))
    return (lighter + 0.05) / (darker + 0.05)


def shade(palette: Palette, strength: float, *, stepped: bool = False) -> tuple[str, str]:
    """Return the text and background colours of a heatmap cell of `strength`, from -1 to 1."""
    if stepped:
        steps = palette.positive_steps if strength >= 0 else palette.negative_steps
        behind = steps[min(int(abs(strength) * (len(steps) + 1)), len(steps) - 1)]
    else:
        end = palette.positive if strength >= 0 else palette.negative
        behind = blend(palette.background, end, min(abs(strength), 1))
    return max("#ffffff", "#000000", key=lambda ink: contrast(ink, behind)), behind


def _luminance(colour: str) -> float:
    shares = [channel / 255 for channel in bytes.fromhex(colour[1:])]
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
