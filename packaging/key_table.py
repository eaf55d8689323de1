"""The key table, as `keyon keys` prints it."""
import json
import subprocess
from typing import Any

Row = dict[str, Any]
Table = dict[str, list[Row]]

MACHINES = {"ps1": "PlayStation", "dreamcast": "Dreamcast", "vcs": "Atari 2600", "bbc": "BBC Micro"}


def read_table(keyon: str) -> Table:
    table: Table = json.loads(subprocess.check_output([keyon, "keys"]))
    return table


def named(rows: list[Row], machine: str | None = None) -> list[Row]:
    """The rows that a user can write, on one machine or on any."""
    return [row for row in rows if row["name"] and machine in (None, *row["machines"])]


def short_form(rows: list[Row]) -> Row | None:
    return next((row for row in rows if row["short-form"]), None)
