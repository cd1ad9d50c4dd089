"""One look for every picture: Okabe and Ito's colours, never the only cue to a meaning."""

BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE = "#56B4E9", "#CC79A7"
INK, GREY, FAINT, WHITE = "#1A1A1A", "#767676", "#C8C8C8", "#FFFFFF"
PALE_BLUE, PALE_GREEN, PALE_GREY = "#D9ECF7", "#CDEDE3", "#F4F4F4"

# Dark and light alternate, so that neighbours differ in greyscale too.
PALETTE = (BLUE, ORANGE, INK, SKY, RED, PURPLE, GREEN)
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
LINE_STYLES = ("-", "--", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)), (0, (1, 3)))


def use_style() -> None:
    """Give all later matplotlib figures the suite's look."""
    import matplotlib
    from cycler import cycler

    matplotlib.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=PALETTE, linestyle=LINE_STYLES),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 12,
            "figure.constrained_layout.use": True,
            "figure.dpi": 100,
            "figure.figsize": (6.4, 4.0),
            "font.size": 11,
            "grid.color": "#E6E6E6",
            "image.cmap": "cividis",
            "legend.frameon": False,
            "lines.linewidth": 2,
            "pdf.fonttype": 42,  # publishers refuse the default, Type 3
        }
    )
