"""The figures' colours. The lines stay apart for colour-blind readers."""

import re

INK = "#1f2933"
GUIDE = "#6b7785"
GRID = "#dde2e8"
LINES = ("#0b63b0", "#c4510a", "#08805f", "#9a4c95", "#8a6d00", "#3d4852")

DARK_LINES = ("#6cb6ff", "#ffa257", "#4fd1a5", "#dc9bd7", "#e6cf5c", "#c5ccd6")
ON_DARK = {INK: "#e4e8ee", GUIDE: "#98a3b0", GRID: "#39424e"}
ON_DARK |= zip(LINES, DARK_LINES, strict=True)


def for_dark_page(svg: str) -> str:
    return re.sub("#[0-9a-f]{6}", lambda colour: ON_DARK.get(colour[0], colour[0]), svg)
