import secrets


def canary():
    """Random, so that the engine's compression leaves it as it is."""
    return f"Z{secrets.token_hex(10)}"


def files_holding(folder, *words):
    while True:
        try:
            return [file for file in _files(folder) if _holds(file, words)]
        except FileNotFoundError:  # A server has just replaced something, so look again.
            continue


def _files(folder):
    for entry in folder.iterdir() if folder.exists() else ():
        yield from _files(entry) if entry.is_dir() else [entry]


def _holds(file, words):
    data = file.read_bytes().replace(bytes(4096), b"")  # The engine's files are mostly zeros.
    return any((word.encode() if isinstance(word, str) else word) in data for word in words)
