import locale
import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["RIGWATCH_LANGUAGE"] = "en"

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

SHARED = Path(os.environ.get("RIGWATCH_SHARED", Path(__file__).resolve().parents[2] / "shared"))


@pytest.fixture(autouse=True)
def same_locale():
    """Dewesoft's library sets the process's locale to C, which later tests must not inherit."""
    before = locale.setlocale(locale.LC_CTYPE)
    yield
    locale.setlocale(locale.LC_CTYPE, before)


@pytest.fixture(scope="session")
def real_data():
    """The public recordings, which are read in place and never shipped."""
    if not (SHARED / "data").is_dir():
        pytest.skip(f"the public data sets are not in {SHARED / 'data'}; set RIGWATCH_SHARED")
    return SHARED / "data"
