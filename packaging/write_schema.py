"""write_schema.py KEYON: prints the JSON Schema of a project file, from the key table."""
import json
import sys
from typing import Any

from key_table import MACHINES, Row, Table, named, read_table, short_form

Schema = dict[str, Any]
SWITCHES: dict[str, list[str | bool]] = {
    "true": ["on", "yes", True], "false": ["off", "no", False], "off": [False]}


def any_of(forms: list[Schema]) -> Schema:
    return forms[0] if len(forms) == 1 else {"anyOf": forms}


def one_value(table: Table, row: Row) -> Schema:
    if row["type"] in table:
        return {"$ref": "#/definitions/" + row["type"].removesuffix("_keys")}
    if row["type"] == "choice_key":
        return {"enum": [form for word in row["words"] for form in [word, *SWITCHES.get(word, [])]]}
    if row["type"] == "flag_key":
        return {"type": ["boolean", "string"]}
    # YAML 1.1 reads `off` as a boolean.
    is_switch = "true" in row["words"] or row["type"] == "level_key"
    return {"type": ["string", "number"] + ["boolean"] * is_switch}


def values(table: Table, row: Row) -> Schema:
    one = one_value(table, row)
    least, most = row["items"]
    many = {"type": "array", "items": one, **({"minItems": least} if least else {}),
            **({"maxItems": most} if most else {})}
    by_name = {"type": ["object", "null"], "additionalProperties": one}
    forms = {"one": [one], "list": [many] if least > 1 else [one, many], "by-name": [by_name],
             "curve": [one, many, by_name]}[row["shape"]]
    return any_of(forms + [{"enum": ["off", False]}] * row["off"])


def key(table: Table, rows: list[Row]) -> Schema:
    """Machines may give one name different meanings."""
    form = any_of([values(table, row) for row in rows])
    return {"description": " ".join(row["help"] + "." for row in rows),
            **({"allOf": [form]} if "$ref" in form else form)}


def keys(table: Table, rows: list[Row]) -> Schema:
    return {row["name"]: key(table, [each for each in rows if each["name"] == row["name"]])
            for row in rows}


def fixed_map(properties: Schema, required: list[str]) -> Schema:
    return {"type": "object" if required else ["object", "null"], "additionalProperties": False,
            "properties": properties, **({"required": required} if required else {})}


def group(table: Table, rows: list[Row]) -> Schema:
    short = short_form(rows)
    forms = [values(table, short)] if short else []
    if named(rows):
        forms.append(fixed_map(keys(table, named(rows)),
                               [row["name"] for row in rows if row["required"]]))
    return any_of(forms)


def sound(table: Table, targets: Schema) -> Schema:
    rows = table["sound_keys"]
    blocks = {
        machine: {"description": f"Overrides for the {title}.", **fixed_map(
            {row["name"]: {"$ref": "#/definitions/sound/properties/" + row["name"]}
             for row in named(rows, machine)}, [])}
        for machine, title in MACHINES.items()}
    targets = {**targets, "description": "The machines that have it. Default: all."}
    return fixed_map({**keys(table, named(rows)), "targets": targets, **blocks}, [])


def project(table: Table) -> Schema:
    top = keys(table, table["project_keys"])
    top["sounds"] = {"description": "The sounds, by name.", "type": ["object", "null"],
                     "additionalProperties": {"$ref": "#/definitions/sound"}}
    for machine, title in MACHINES.items():
        top[machine] = {"description": f"{title} settings.",
                        **group(table, named(table["machine_keys"], machine))}
    definitions = {name.removesuffix("_keys"): group(table, rows) for name, rows in table.items()
                   if name not in ("project_keys", "machine_keys", "sound_keys")}
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "Keyon project",
            **fixed_map(top, ["keyon", "targets", "sounds"]),
            "definitions": {"sound": sound(table, top["targets"]), **definitions}}


if __name__ == "__main__":
    print(json.dumps(project(read_table(sys.argv[1])), indent=1))
