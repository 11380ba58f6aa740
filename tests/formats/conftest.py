import pytest

from acquisition.formats import open_recording
from acquisition.formats.options import ImportOptions


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, and open it."""

    def read(content, saved_as="utf-8", name="run.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(saved_as))
        return open_recording(path, ImportOptions(**options))

    return read
