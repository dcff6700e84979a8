"""Draws aclang's speed on each kernel as SVG."""

import math
from collections.abc import Iterator, Mapping
from html import escape

WIDTH, ROW, TOP, LEFT, RIGHT = 760, 18, 64, 110, 150


def elements(speeds: Mapping[str, tuple[float, str]], title: str, subtitle: str) -> Iterator[str]:
    ratios = [ratio for ratio, _ in speeds.values()]
    low, high = math.floor(math.log2(min(*ratios, 0.5))), math.ceil(math.log2(max(*ratios, 2)))
    bottom = TOP + ROW * len(speeds)

    def x(ratio: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * (math.log2(ratio) - low) / (high - low)

    def text(at: float, y: float, words: str, attributes: str = "") -> str:
        return f'<text x="{at:.0f}" y="{y}"{attributes}>{escape(words)}</text>'

    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 28}" '
        'font-family="sans-serif" font-size="12" fill="#222">'
    )
    yield '<rect width="100%" height="100%" fill="white"/>'
    yield text(12, 24, title, ' font-size="15" font-weight="bold"')
    yield text(12, 44, subtitle)
    for power in range(low, high + 1):
        at, colour = x(2**power), "#ddd" if power else "#222"
        yield f'<path d="M{at:.0f} {TOP - 4}V{bottom}" stroke="{colour}"/>'
        yield text(at, bottom + 16, f"{2**power:g}", ' text-anchor="middle"')
    for row, (kernel, (ratio, peer)) in enumerate(sorted(speeds.items(), key=lambda e: -e[1][0])):
        y = TOP + ROW * row
        left, right = sorted((x(1), x(ratio)))
        yield text(LEFT - 8, y + 11, kernel, ' text-anchor="end"')
        yield (
            f'<rect x="{left:.0f}" y="{y}" width="{right - left:.0f}" height="{ROW - 4}" '
            f'fill="{"#2b6cb0" if ratio >= 1 else "#c05621"}"/>'
        )
        yield text(right + 6, y + 11, f"{ratio:.3g} × {peer}")
    yield "</svg>"


def draw(speeds: Mapping[str, tuple[float, str]], title: str, subtitle: str) -> str:
    """`speeds` has, for each kernel, the ratio and the peer's name. The scale is logarithmic."""
    return "\n".join(elements(speeds, title, subtitle)) + "\n"
