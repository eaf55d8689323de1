"""write_key_reference.py KEYON: prints docs/keys.md, from the key table."""
import sys
from collections.abc import Iterator

from key_table import MACHINES, Row, Table, named, read_table, short_form

INTRODUCTION = """\
# Key reference

Every key of a [project file](project.md), which also explains how to write
[quantities](project.md#quantities) and what happens where a key
[has no effect](project.md#keys-that-have-no-effect). `a.b` is the key `b` inside `a`, and `*` is
a name of your choice. Where a key takes "its `b`", `a: x` is short for `a: {b: x}`. A
change to a key marked † makes Keyon encode the sound again.

`make keys` writes this page from the key table.
"""
SOURCES = {"recording": "recordings", "midi": "MIDI", "module": "modules", "vgm": "VGM"}


def quantity(row: Row, number: float) -> str:
    if row["type"] == "bytes_key":
        unit, size = next((unit, size) for unit, size in (("MiB", 2**20), ("KiB", 2**10), ("", 1))
                          if number >= size or not unit)
        return f"{number / size:g}{unit}"
    return f"{number * 100:g}%" if row["type"] == "ratio_key" else f"{number:g}{row['unit']}"


def takes(table: Table, row: Row) -> str:
    forms = [f"`{word}`" for word in row["words"] + ["off"] * row["off"]]
    least, most = row["range"]
    if row["type"] in table:
        short = short_form(table[row["type"]])
        if short:
            forms.append(f"its `{short['name']}`" if short["name"] else takes(table, short))
        forms += ["keys"] * bool(named(table[row["type"]]))
    elif 0 < most - least < 2**30 and row["type"] != "loudness_key":
        span = f"{quantity(row, least)} to {quantity(row, most)}"
        needs_noun = row["type"] in ("range_key", "pitch_key", "address_key")
        forms.append(f"{row['noun']}, {span}" if needs_noun else span)
    elif row["noun"]:
        forms.append(row["noun"])
    text = ", ".join(forms)
    fewest, count = row["items"]
    limit = f" of {count}" if fewest > 1 else f" of up to {count:,}" if count else ""
    as_list = text + (", or a list of lists" if text.endswith("list") else f"; or a list{limit}")
    return {"one": text, "list": f"a list{limit}: {text}" if fewest > 1 else as_list,
            "by-name": f"by name: {text}",
            "curve": f"{text}; or a [curve](synth.md#curves){limit}"}[row["shape"]]


def default(table: Table, row: Row) -> str:
    if row["required"] or row["usual"]:
        return row["usual"] or "required"
    has_no_number = row["type"] in (*table, "text_key", "path_key", "listing_key")
    if has_no_number or row["shape"] != "one" or row["is-source"]:
        return "`off`" if row["off"] else ""
    value = row["default"]
    if row["type"] == "flag_key":
        value = "true" if value else "false"
    return f"`{value if isinstance(value, str) else quantity(row, value)}`"


def scope(table: Table, row: Row) -> str:
    """Only what narrows it."""
    everywhere = next(each for each in table["sound_keys"] if each["name"] == "priority")
    parts = []
    for field in "machines", "sources", "modes":
        left_out = [each for each in everywhere[field] if each not in row[field]]
        is_most = field == "sources" and len(left_out) < 3
        names = [SOURCES.get(each, f"`{each}`") for each in (left_out if is_most else row[field])]
        parts += ["not " * is_most + ", ".join(names)] * bool(left_out)
    return "; ".join(parts)


def lines(table: Table, rows: list[Row], prefix: str, has_scope: bool) -> Iterator[str]:
    for row in named(rows):
        name = prefix + row["name"]
        cells = [f"`{name}`" + " †" * row["affects-encoding"], takes(table, row),
                 default(table, row), *[scope(table, row)] * has_scope, row["help"]]
        yield "| " + " | ".join(cells) + " |"
        inner = name + (".*." if row["shape"] == "by-name" else ".")
        yield from lines(table, table.get(row["type"], []), inner, has_scope)


def section(table: Table, title: str, rows: list[Row], has_scope: bool = True) -> str:
    columns = ["Key", "Takes", "Default", *["Only for"] * has_scope, "Meaning"]
    return "\n".join([f"\n## {title}\n", "| " + " | ".join(columns) + " |",
                      "|" + "---|" * len(columns), *lines(table, rows, "", has_scope), ""])


def page(table: Table) -> str:
    sound = table["sound_keys"]
    return "".join([
        INTRODUCTION, section(table, "Top level", table["project_keys"]),
        "\nAlso `sounds`, by name, and a block of settings for each machine.\n",
        section(table, "A sound's source", [row for row in sound if row["is-source"]]),
        section(table, "A sound's other keys", [row for row in sound if not row["is-source"]]),
        "\nAlso `targets`, and a block of [overrides](project.md#sounds) for each machine.\n",
        *(section(table, f"{title} settings", named(table["machine_keys"], machine), False)
          for machine, title in MACHINES.items())])


if __name__ == "__main__":
    print(page(read_table(sys.argv[1])), end="")
