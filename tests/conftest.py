import os
import tarfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Seeded, and with no deadline because the first example pays for compiling.
settings.register_profile(
    "gistmill",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("gistmill")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data, which is kept beside the checkout and never in it."""
    folder = Path(os.environ.get("GISTMILL_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"the public test data is not at {folder}")
    return folder


@pytest.fixture(scope="session")
def nltk_data(shared, tmp_path_factory):
    """NLTK's data, made visible to this process and to its children."""
    import nltk

    folder = tmp_path_factory.mktemp("nltk")
    with tarfile.open(shared / "nltk_data.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NLTK_DATA", str(folder / "nltk_data"))
        patch.setattr(nltk.data, "path", [str(folder / "nltk_data"), *nltk.data.path])
        yield folder / "nltk_data"
