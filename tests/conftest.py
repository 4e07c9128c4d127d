from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of real scans beside the checkout, which may not be redistributed."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the real scans are not beside this checkout")
    return folder
