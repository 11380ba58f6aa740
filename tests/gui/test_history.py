"""Thinning for the screen must never hide an impact."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from acquisition.sessions.streams import Block, Channel, Stream
from gui.live.history import History
from gui.plots.trace_painter import paint_trace

RATE_HZ, SECONDS, WIDTH, HEIGHT = 51_200, 10, 900, 40
STREAM = Stream(name="s", rate_hz=RATE_HZ, channels=(Channel(name="x"),))


def picture(values, block):
    history = History(STREAM)
    for first in range(0, len(values), block):
        history.add(Block(0, values[None, first : first + block], first))
    image = QImage(WIDTH, HEIGHT, QImage.Format.Format_Grayscale8)
    image.fill(0)
    trace = history.trace(0, SECONDS, SECONDS / WIDTH)
    with QPainter(image) as painter:
        paint_trace(painter, QRectF(image.rect()), trace, (0, SECONDS), (-1, 1), "white")
    return np.frombuffer(image.constBits(), np.uint8).reshape(HEIGHT, WIDTH).copy() > 0


@settings(max_examples=25)
@given(st.integers(1200, RATE_HZ * SECONDS - 1), st.integers(3000, 70_000))
def test_one_sample_among_half_a_million_shows_where_it_is(qapp, index, block):
    values = np.zeros(RATE_HZ * SECONDS)
    values[index] = 0.9
    columns = np.flatnonzero(picture(values, block)[4])
    assert len(columns)
    assert np.abs(columns - index / len(values) * WIDTH).max() < 3


def test_missing_samples_are_left_blank(qapp):
    values = np.zeros(RATE_HZ * SECONDS)
    values[3 * RATE_HZ : 4 * RATE_HZ] = np.nan
    drawn = picture(values, 5000).any(axis=0)
    assert not drawn[273:357].any()
    assert drawn[:267].all()
    assert drawn[363:-2].all()


@given(st.lists(st.integers(1, 9000), min_size=2, max_size=12))
def test_a_scrolling_trace_equals_one_thinned_afresh(blocks):
    values = np.random.default_rng(0).normal(size=(1, sum(blocks)))
    scrolled, fresh, first = History(STREAM), History(STREAM), 0
    for count in blocks:
        for history in (scrolled, fresh):
            history.add(Block(0, values[:, first : first + count], first))
        first += count
        shown = scrolled.trace(first / RATE_HZ - 0.5, first / RATE_HZ, 0.0007)
    wanted = fresh.trace(first / RATE_HZ - 0.5, first / RATE_HZ, 0.0007)
    count = (wanted.times_s > first / RATE_HZ - 0.499).sum()  # The rest is off the left edge.
    for name in ("times_s", "low", "high"):
        assert np.array_equal(
            getattr(shown, name)[..., -count:], getattr(wanted, name)[..., -count:]
        )
