import pytest

pytest.register_assert_rewrite("support")

from support.tool import SHARED_AUDIO, Workspace  # noqa: E402


@pytest.fixture
def keyon(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def shared_audio():
    """Other people's recordings, which the project may not hold."""
    if not SHARED_AUDIO.is_dir():
        pytest.skip("../shared/audio is absent")
    return SHARED_AUDIO
