"""The JSON Schema against the tool, by an independent validator."""
import copy
import json
import re

import jsonschema
import pytest
import yaml
from support.every_key import use_every_key
from support.tool import ROOT

SCHEMA = json.loads((ROOT / "packaging/keyon.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
SOUND = SCHEMA["definitions"]["sound"]
MACHINES = "ps1", "dreamcast", "vcs", "bbc"
STRANGER = "z" * 20


def forms(schema):
    """The plain schemas that one stands for."""
    if "$ref" in schema:
        yield from forms(VALIDATOR.resolver.resolve(schema["$ref"])[1])
    for form in schema.get("anyOf", []) + schema.get("allOf", []):
        yield from forms(form)
    yield schema


def maps_with_fixed_keys(value, schema, path=()):
    for form in forms(schema):
        if isinstance(value, list) and "items" in form:
            for index, item in enumerate(value):
                yield from maps_with_fixed_keys(item, form["items"], (*path, index))
        elif isinstance(value, dict) and "additionalProperties" in form:
            if "properties" in form and not set(value) <= set(form["properties"]):
                continue  # another machine's meaning of the key
            if "properties" in form:
                yield path, value, form
            for key, item in value.items():
                inner = form.get("properties", {}).get(key, form["additionalProperties"])
                yield from maps_with_fixed_keys(item, inner, (*path, key))


@pytest.mark.parametrize("path", [*sorted(ROOT.glob("examples/*/keyon.yaml")),
                                  *sorted(ROOT.glob("tests/compatibility/*/*.yaml"))],
                         ids=lambda path: f"{path.parent.name}/{path.name}")
def test_the_schema_accepts_the_projects_that_ship(path):
    VALIDATOR.check_schema(SCHEMA)
    VALIDATOR.validate(yaml.safe_load(path.read_text()))


@pytest.mark.parametrize("sound", [{"flie": "a.wav"}, {"mode": "streamed"}, {"vcs": {"rate": 1}},
                                   {"synth": {"wave": "noise"}}, {"loop": {"begin": "1s"}}])
def test_the_schema_refuses_mistakes(sound):
    assert VALIDATOR.is_valid({"keyon": 1, "targets": ["ps1"], "sounds": {"a": {"file": "a.wav"}}})
    assert not VALIDATOR.is_valid({"keyon": 1, "targets": ["ps1"], "sounds": {"a": sound}})


def test_the_schema_has_exactly_the_keys_that_the_tool_offers(keyon):
    project = yaml.safe_load(use_every_key(keyon).read_text())
    places = {id(form): (path, form) for path, _, form in maps_with_fixed_keys(project, SCHEMA)}
    # A sound has too many keys for a message to list. They are those of its machines' blocks.
    del places[id(SOUND)]
    assert set(SOUND["properties"]) == {"targets", *MACHINES}.union(
        *(SOUND["properties"][machine]["properties"] for machine in MACHINES))

    for path, form in places.values():
        changed = place = copy.deepcopy(project)
        for step in path:
            place = place[step]
        place[STRANGER] = 1
        keyon.write("keyon.yaml", json.dumps(changed))
        offered = re.search(f"'{STRANGER}'; choose from (.*)", keyon.errors("build"))[1]
        listed, known = set(offered.split(", ")), set(form["properties"])
        # A long list ends in an ellipsis.
        assert listed - {"..."} < known if "..." in listed else listed == known, path
