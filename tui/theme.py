"""The app's themes, in the colours that the charts use."""

from textual.theme import Theme

from foldwise.charts.palette import PALETTES, Palette


def _theme(name: str, palette: Palette) -> Theme:
    roles = palette.roles
    return Theme(
        name=name,
        dark=palette.dark,
        primary=roles["accent"],
        accent=roles["accent"],
        warning=roles["warning"],
        error=roles["danger"],
        success=roles["good"],
        foreground=palette.text,
        background=palette.background,
        surface=palette.surface,
        panel=palette.surface,
        variables={
            "muted": roles["muted"],
            "faint": roles["faint"],
            "scrollbar": roles["faint"],
            "scrollbar-background": palette.background,
            "scrollbar-corner-color": palette.background,
        },
    )


THEMES = {name: _theme(name, palette) for name, palette in PALETTES.items()}
