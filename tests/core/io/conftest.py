import numpy as np
import pytest

from scanmend.core.errors import ReadError
from scanmend.core.io import read
from scanmend.core.scan import Scan


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes under a name, and give the path."""

    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def refusal(saved):
    """The message that reading this content gives."""

    def refuse(name, content):
        with pytest.raises(ReadError) as caught:
            read(saved(name, content))
        message = str(caught.value)
        assert message.startswith(name) and "\n" not in message
        return message

    return refuse


@pytest.fixture
def wall():
    """A coloured wall at UTM coordinates, to a tenth of a millimetre."""
    random = np.random.default_rng(0)
    xyz = (random.random((500, 3)) * [10, 0.1, 8] + [691234, 5336789, 512]).round(4)
    channels = ("red", "green", "blue")
    fields = {name: random.integers(256, size=500, dtype=np.uint8) for name in channels}
    fields["intensity"] = random.integers(5000, size=500, dtype=np.uint16)
    return Scan(xyz, fields, channels, intensity_field="intensity")
