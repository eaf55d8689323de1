import pytest
from support.install import install
from support.tool import Workspace


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    return install(tmp_path_factory.mktemp("installed"))


@pytest.fixture(scope="session")
def new_game(tmp_path_factory, prefix):
    """Starts a game for a toolchain, as a user of the installed Keyon would."""
    def start(toolchain):
        game = Workspace(tmp_path_factory.mktemp(toolchain), prefix / "bin")
        game.run("init", "--toolchain", toolchain)
        return game
    return start
