"""The dark and light themes, in the colours that the charts use."""

from textual.theme import Theme

from foldwise.charts.palette import DARK, LIGHT, Palette


def _theme(name: str, palette: Palette) -> Theme:
    roles = palette.roles
    return Theme(
        name=name,
        dark=palette is DARK,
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


THEMES = {"dark": _theme("dark", DARK), "light": _theme("light", LIGHT)}
