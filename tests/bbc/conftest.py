import json

import pytest
from support.beeb import preview_writes, states


class BbcProject:
    """A project for the BBC Micro alone, given as Python values."""

    def __init__(self, keyon):
        self.keyon = keyon
        self.output = keyon / "build/bbc"

    def define(self, sounds, instruments=None, banks=None, **settings):
        block = {key.replace("_", "-"): value for key, value in settings.items()}
        project = {"keyon": 1, "name": "game", "targets": ["bbc"], "bbc": block, "sounds": sounds}
        project |= {"instruments": instruments} if instruments else {}
        project |= {"banks": banks} if banks else {}
        self.keyon.write("keyon.yaml", json.dumps(project, indent=1))

    def build(self, sounds, **settings):
        self.define(sounds, **settings)
        return self.keyon.build()["bbc"]

    def scene(self, seconds, *events):
        """An event is its time in milliseconds and the rest of its YAML."""
        entries = ", ".join(f"{{at: {time}ms, {rest}}}" for time, rest in events)
        return self.keyon.write("scene.yaml", f"{{length: {seconds}s, events: [{entries}]}}")

    def preview(self, seconds, *events):
        """The chip's states. A sound played at time 0 starts in tick 1."""
        return states(preview_writes(self.keyon, "--scene", self.scene(seconds, *events)))

    def disc(self, *arguments):
        self.keyon.run("soundtest", "-o", "test.ssd", *arguments)
        return self.keyon / "test.ssd"


@pytest.fixture
def bbc(keyon):
    return BbcProject(keyon)
