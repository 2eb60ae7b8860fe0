"""A grouped bar chart of percentages, as SVG."""

from html import escape

_COLOURS = ("#9db7d5", "#1f5fa8", "#d9b36c")
_LEFT, _TOP, _BAR, _SCALE = 150, 62, 12, 4.6


def bar_chart(title: str, groups: dict[str, dict[str, float]]) -> str:
    series = list(next(iter(groups.values())))
    step = _BAR * (len(series) + 1)
    shapes = [_text(12, 22, title, 'font-size="15" font-weight="bold"')]
    for index, name in enumerate(series):
        left = _LEFT + 140 * index
        shapes += [_bar(left, 35, _BAR, index), _text(left + 18, 45, name)]
    for row, (group, values) in enumerate(groups.items()):
        top = _TOP + row * step
        shapes.append(_text(_LEFT - 8, top + step / 2 - 2, group, 'text-anchor="end"'))
        for index, value in enumerate(values.values()):
            y, width = top + index * _BAR, value * _SCALE
            label = _text(_LEFT + width + 4, y + 10, f"{value:.0f}", 'font-size="10"')
            shapes += [_bar(_LEFT, y, width, index), label]
    size = f'width="650" height="{_TOP + len(groups) * step}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])


def _bar(x: float, y: float, width: float, series: int) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="11" fill="{_COLOURS[series]}"/>'


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def reliability_chart(points: list[tuple[float, float, int]]) -> str:
    """Each point is a band of scores: their mean, the share that is right, and their number."""
    left, top, size = 50, 20, 300

    def at(score: float, share: float) -> tuple[int, int]:
        return round(left + size * score), round(top + size * (1 - share))

    parts = [
        '<rect width="400" height="370" fill="white"/>',
        f'<rect x="{left}" y="{top}" width="{size}" height="{size}" fill="none" stroke="#999"/>',
        f'<path d="M{left} {top + size}l{size} -{size}" stroke="#999" stroke-dasharray="4"/>',
        f'<text x="{left + 110}" y="{top + size + 38}">Mean score</text>',
        f'<text transform="translate(14 {top + 210}) rotate(-90)">Share that is right</text>',
    ]
    for tick in (0, 0.2, 0.4, 0.6, 0.8, 1):
        x, y = at(tick, tick)
        parts.append(f'<text x="{x - 8}" y="{top + size + 16}">{tick}</text>')
        parts.append(f'<text x="{left - 24}" y="{y + 4}">{tick}</text>')
    for score, share, count in points:
        x, y = at(score, share)
        parts.append(f'<circle cx="{x}" cy="{y}" r="4" fill="#1f6feb"/>')
        parts.append(f'<text x="{x + 6}" y="{y + 14}">{count}</text>')
    head = 'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 370" width="400"'
    return "\n".join([f'<svg {head} font-family="sans-serif" font-size="12">', *parts, "</svg>\n"])
