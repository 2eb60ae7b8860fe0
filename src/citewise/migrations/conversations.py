"""Bring the SQLite file of conversations to today's format."""

import sqlite3

# Format 3 has the tables of format 2. Its turns are records, which 0.2 must not try to resume.
FORMAT_VERSION = 3

# Format 1 dropped earlier turns. A chat page must not be offered their checkpoints to start from.
_FROM_FORMAT_1 = """
UPDATE checkpoints SET parent_checkpoint_id = NULL
WHERE parent_checkpoint_id NOT IN (SELECT checkpoint_id FROM checkpoints);
"""
# Format 1 had a thread's owner only in its checkpoints.
_OWNERS = """
INSERT OR IGNORE INTO owners SELECT thread_id, name FROM (
    SELECT thread_id, json_extract(CAST(metadata AS TEXT), '$.langgraph_auth_user_id') AS name
    FROM checkpoints WHERE json_valid(CAST(metadata AS TEXT)) ORDER BY checkpoint_id DESC)
WHERE name != '';
"""


def upgrade_file(connection: sqlite3.Connection, version: int, tables: str) -> None:
    """In one transaction, so a kill leaves the old format whole. `tables` makes any it lacks."""
    steps = [tables]
    if connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'checkpoints'").fetchall():
        steps += [_OWNERS, _FROM_FORMAT_1] if version < 2 else [_OWNERS]
    connection.executescript(
        f"BEGIN IMMEDIATE; {''.join(steps)} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
    )
