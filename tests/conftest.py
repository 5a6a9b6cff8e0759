import os
import shutil

import pytest

os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"
# Tests run side by side, and a thread that spins while it waits would starve them.
os.environ["OMP_WAIT_POLICY"] = "passive"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads or fills the user's own cache."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


# These two copy the `corpus` and the `skies` of whichever module asks.
@pytest.fixture
def copy(corpus, out):
    return shutil.copytree(corpus, out)


@pytest.fixture
def own_skies(skies, tmp_path):
    return shutil.copytree(skies, tmp_path / "skies")
