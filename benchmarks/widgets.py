"""How quickly the widgets answer, beside their targets: python benchmarks/widgets.py

Times are on the wall clock, from a control's change until the new picture is sent to the page.
"""

import time
from statistics import median

import cgplib as cgp
from cgplib.widgets.background import background

problems, widgets = cgp.problems, cgp.widgets
EDITORS = {
    "2-bit multiplier, 8 nodes": lambda: widgets.editor(problems.multiplier(2)),
    "even-8 parity, 50 nodes": lambda: widgets.editor(problems.even_parity(8), cgp.CGP(50)),
    "3-bit adder, 1,000 nodes": lambda: widgets.editor(problems.adder(3), cgp.CGP(1000)),
    "quintic, 8 nodes": lambda: widgets.editor(problems.polynomial(5)),
    "Mexican hat, DCG": lambda: widgets.dcg(problems.mexican_hat(), cgp.DCG()),
    "heart, LGP": lambda: widgets.lgp(problems.heart(), cgp.LGP()),
}
LIVE = {
    "even-8 parity, CGP": (problems.even_parity(8), cgp.CGP(50)),
    "3-bit multiplier, ECGP": (problems.multiplier(3), cgp.ECGP(100)),
    "Mexican hat, CGP": (problems.mexican_hat(), cgp.CGP(100)),
    "heart, DCG": (problems.heart(), cgp.DCG()),
    "lawn of 256, 5 nodes": (problems.lawnmower(256), cgp.CGP(5)),
}


def seconds(action) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def report(what: str, value: float, unit: str, target: float, at_least: bool = False) -> None:
    met = value >= target if at_least else value <= target
    goal = f"{'at least' if at_least else 'at most'} {target:g}"
    print(f"{what:<62}{value:7.1f} {unit:<9}{goal:<14}{'met' if met else 'MISSED'}", flush=True)


def edits(editor) -> list[float]:
    def next_value() -> None:
        editor.allele.index = (editor.allele.index + 1) % len(editor.allele.options)

    times, genes = [], len(editor.gene.options)
    for gene in range(0, genes, -(-genes // 20)):
        editor.gene.index = gene
        times.append(seconds(next_value))
    return times


def main() -> None:
    for name, opener in EDITORS.items():
        times = edits(opener())
        report(
            f"Gene edit, slowest: {name} (median {1000 * median(times):.0f})",
            1000 * max(times),
            "ms",
            200,
        )
    for name, settings in LIVE.items():
        live, frames = widgets.live(*settings), []
        live.message.observe(frames.append, "value")
        live.speed.label = "max"
        live.play()
        took = seconds(lambda: background.thread.join(2))  # or until it is solved
        report(f"Live: {name}", len(frames) / took, "frames/s", 5, at_least=True)
        report("  Stop", 1000 * seconds(live.stop), "ms", 500)

    panel = widgets.compare("parity", 4)
    took = seconds(lambda: (panel.run(), background.thread.join()))
    assert [runs.solved.sum() for runs in panel.results.values()] == [50, 50]
    report("Comparison: 50 runs of even-4 parity with CGP and with ECGP", took, "s", 2)
    for slider in panel.settings.values():
        slider.index = len(slider.options) - 1
    panel.run()
    time.sleep(1.5)
    report("  Stop, with every setting at its highest", 1000 * seconds(panel.stop), "ms", 500)


if __name__ == "__main__":
    main()
