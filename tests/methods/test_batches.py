import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.methods.batches import in_batches


@given(st.integers(0, 200), st.integers(0, 50))
def test_every_row_is_worked_on_once(count, batch_size):
    batches = []
    in_batches(batches.append, count, batch_size)
    rows = [row for batch in batches for row in range(batch.start, batch.stop)]
    np.testing.assert_array_equal(sorted(rows), np.arange(count))


@pytest.mark.parametrize("failing", [0, 1, 9])
def test_an_error_on_any_thread_reaches_the_caller(failing):
    def work(batch):
        if batch.start == failing:
            raise MemoryError

    with pytest.raises(MemoryError):
        in_batches(work, 10, 1)
