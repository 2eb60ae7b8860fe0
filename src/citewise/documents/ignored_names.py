"""Names that are passed over wherever they are: in a folder, or attached to a mail."""

import re
from fnmatch import translate

SECRETS = "keys and secrets"

_BY_NAME = {
    "hidden or temporary": ".* ~$* node_modules __pycache__ __macosx thumbs.db desktop.ini",
    SECRETS: "*.pem *.key *.p12 *.pfx *.jks *.keystore *.kdbx *.ppk *.tfstate *.env "
    "id_rsa* id_dsa* id_ecdsa* id_ed25519* credentials credentials.json client_secret*.json "
    "service?account*.json secrets.json secrets.y*ml secrets.toml secrets.ini",
    "lock files": "*.lock *-lock.json *-lock.yaml *.lockb go.sum npm-shrinkwrap.json",
    "minified code": "*.min.js *.min.css *.js.map *.css.map *.bundle.js",
}
_PATTERNS = {
    why: re.compile("|".join(map(translate, names.split()))) for why, names in _BY_NAME.items()
}


def reasons_to_ignore(name: str) -> list[str]:
    return [why for why, pattern in _PATTERNS.items() if pattern.match(name.lower())]


def file_name_of(attachment: str) -> str:
    """A mail program may send a file's whole path as its name."""
    return attachment.replace("\\", "/").rpartition("/")[2].strip()
