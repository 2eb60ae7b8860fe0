"""A plot of scores against how often they are right, as SVG."""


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
