from pathlib import Path

PROJECT = Path(__file__).parents[2]
EXAMPLES = PROJECT / "examples" / "docs"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def fullest_segment(folder):
    return max(folder.rglob("*.mappings"), key=lambda each: each.stat().st_size).parent
