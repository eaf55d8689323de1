import pytest

import spu_model


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return spu_model.load(tmp_path_factory.mktemp("model"))
