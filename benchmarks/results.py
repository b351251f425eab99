"""Rates as Markdown tables and as a plot."""

import math
from pathlib import Path

from peers import PEERS

# Megabytes of text a second, by row and then by column.
Rates = dict[str, dict[str, float]]


def markdown(heading: str, corner: str, rows: dict[str, dict[str, str]]) -> str:
    columns = list(next(iter(rows.values())))
    lines = [[corner, *columns], ["---", *["---:"] * len(columns)]]
    lines += [[name, *cells.values()] for name, cells in rows.items()]
    return f"### {heading}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def figure(value: float) -> str:
    if math.isnan(value):
        return "?"
    return f"{value:,.0f}" if value >= 10 else f"{value:#.2g}".rstrip(".")


def over_peers(rates: dict[str, float]) -> dict[str, float]:
    fastest = max(rates[peer] for peer in PEERS)
    return {name: rate / fastest for name, rate in rates.items() if name not in PEERS}


def documents_table(rates: Rates, cores: int) -> str:
    rows = {
        name: {peer: f"{figure(row[peer])} MB/s" for peer in PEERS}
        | {f"`{method}`": f"{figure(times)}×" for method, times in over_peers(row).items()}
        for name, row in rates.items()
    }
    heading = f"`gistmill run` on {cores} cores, in times the fastest peer's rate"
    return markdown(heading, "Documents", rows)


def interfaces_table(rates: Rates, peers: dict[str, float]) -> str:
    fastest, rows = max(peers.values()), {}
    for method, row in rates.items():
        (engine, batch), *others = row.items()
        rows[f"`{method}`"] = {engine: f"{figure(batch / fastest)}× ({figure(batch)} MB/s)"} | {
            name: f"{figure(rate / fastest)}× ({rate / batch:.0%})" for name, rate in others
        }
    theirs = ", ".join(f"{peer} {figure(rate)} MB/s" for peer, rate in peers.items())
    note = f"\nIn brackets: the share of the first column's rate. The peers in a loop: {theirs}.\n"
    return markdown("One core, in times the fastest peer's rate", "Method", rows) + note


def plot(rates: Rates, path: Path) -> None:
    from matplotlib.figure import Figure

    ratios = [over_peers(row) for row in rates.values()]
    methods = list(ratios[0])
    picture = Figure((8, 1.2 + 0.18 * len(rates) * len(methods)), layout="constrained")
    axes = picture.subplots()
    height = 0.8 / len(methods)
    for place, method in enumerate(methods):
        times = [row[method] for row in ratios]
        middles = [row - 0.4 + (place + 0.5) * height for row in range(len(rates))]
        bars = axes.barh(middles, times, height, label=method)
        axes.bar_label(bars, [f"{figure(each)}×" for each in times], padding=3, fontsize=8)
    axes.axvline(1, color="black", linewidth=1, linestyle="--", label="fastest peer")
    axes.set_yticks(range(len(rates)), list(rates))
    axes.set_xlabel("gistmill run, in times the fastest peer's rate")
    axes.margins(x=0.08, y=0.02)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    picture.legend(loc="outside upper right", ncols=4, frameon=False)
    picture.savefig(path, dpi=100)
