import os

import pytest

os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"
# Tests run side by side, and a thread that spins while it waits would starve them.
os.environ["OMP_WAIT_POLICY"] = "passive"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads or fills the user's own cache."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
