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
