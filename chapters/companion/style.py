"""How the book's figures and quoted numbers look."""

import sys
from importlib import import_module

import matplotlib as mpl
from cycler import cycler
from matplotlib.colors import to_hex, to_rgb

# Okabe and Ito's colour-blind-safe hues, the paler ones darkened to serve as text on white.
BLUE = "#0072b2"
ORANGE = "#b57600"
GREEN = "#008561"
RED = "#c24400"
PURPLE = "#aa5588"
GREY = "#6b7280"
INK = "#1f2328"

# Inches. Shown 340 px wide, a figure of this width has 12-point text about 11 px high.
WIDTH = 5.0


def use_style() -> None:
    """Give every later figure the book's style and, in a notebook, show it as SVG."""
    if "ipykernel" in sys.modules:
        # Without cropping, all figures have one width and so one size of text.
        import_module("matplotlib_inline.backend_inline").set_matplotlib_formats(
            "svg", bbox_inches=None, metadata={"Date": None, "Creator": None}
        )
    mpl.rcParams.update(
        {
            "figure.figsize": (WIDTH, 3.4),
            "figure.facecolor": "white",
            "figure.constrained_layout.use": True,
            "figure.constrained_layout.h_pad": 0.08,
            "figure.constrained_layout.w_pad": 0.08,
            "font.size": 12,
            "mathtext.fontset": "dejavusans",
            "text.color": INK,
            "axes.facecolor": "white",
            "axes.edgecolor": GREY,
            "axes.labelcolor": INK,
            "axes.titlesize": 12,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, PURPLE, RED, GREY]),
            "xtick.color": GREY,
            "ytick.color": GREY,
            "xtick.labelsize": 11,
            "ytick.labelsize": 11,
            "grid.color": "#e5e7eb",
            "lines.linewidth": 2,
            "legend.frameon": False,
            "legend.fontsize": 11,
            "contour.negative_linestyle": "dashed",
            "svg.fonttype": "path",  # looks the same whatever fonts the reader has
            "svg.hashsalt": "companion",  # the same figure gives the same file
        }
    )


def tint(colour: str, strength: float = 0.2) -> str:
    """Return `colour` mixed with white, for a fill that text can sit on."""
    red, green, blue = (1 - strength * (1 - channel) for channel in to_rgb(colour))
    return to_hex((red, green, blue))


class _Unquoted(str):
    def __repr__(self) -> str:
        return str(self)


def number(value: float, spec: str = "g") -> str:
    """Format a number for prose: no quotation marks, a true minus sign, and 2.5 × 10⁻⁷."""
    digits, _, exponent = format(value, spec).partition("e")
    if exponent:
        raised = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
        digits += "\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}10" + str(int(exponent)).translate(raised)
    return _Unquoted(digits.replace("-", "−"))
