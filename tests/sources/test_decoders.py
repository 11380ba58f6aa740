import struct
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from acquisition.sources.decoding.checksums import CHECKSUMS
from acquisition.sources.decoding.settings import DecodedSettings
from acquisition.sources.decoding.source import DECODERS
from configs.settings import validate
from resources.messages import UserError
from tests.sources.links import named, sum8_frame

NAN = np.nan
cuts = st.lists(st.integers(0, 600), max_size=40)


class Rig:
    """A decoder, and all that came out of it."""

    def __init__(self, names="abc", mid_stream=False, **table):
        settings = validate(DecodedSettings, {"channels": named(*names)} | table, "test")
        self.rejected, self.rows, self.steps = [], [], []
        self.decoder = DECODERS[settings.format](settings, lambda *why: self.rejected.append(why))
        self.decoder.restart(mid_stream)

    def take(self):
        rows = self.decoder.take()
        self.rows += rows.values.T.tolist()
        self.steps += rows.steps.tolist()
        return self

    def run(self, data, cuts=()):
        for start, stop in pairwise([0, *sorted(cuts), None]):
            self.decoder.feed(data[start:stop])
            self.take()
        self.decoder.finish()
        return self.take()


GOOD = [b"%d,%d.5,-%d" % (n, n, n) for n in range(8)]
GOOD_ROWS = [[n, n + 0.5, -n] for n in range(8)]
BAD = [b"boot v1.2", b"1.0,inf", b"1.0,,3.0", b"1.0,2.0,3.0,4.0", b"1,2,1e999", b"1_0,2,3"]
BAD += [b"1,2,3\x00", b"1,\xff2,3", b"1,2,0x10", b"1,2,3.4.5", b"1," * 9000]


@pytest.mark.parametrize("bad", BAD, ids=lambda line: repr(line[:16]))
@pytest.mark.parametrize("place", [0, 7])
@pytest.mark.parametrize("fields", [None, 3])
def test_a_bad_line_is_counted_and_shifts_nothing(bad, place, fields):
    rig = Rig(fields=fields).run(b"\n".join([*GOOD[:place], bad, *GOOD[place:], b""]))
    assert rig.rows == GOOD_ROWS
    assert len(rig.rejected) == 1


@given(st.lists(st.sampled_from([b"\r", b"\n", b"\r\n"]), min_size=8, max_size=8), cuts)
def test_lines_survive_any_ending_and_any_chunking(endings, cuts):
    rig = Rig().run(b"".join(map(bytes.__add__, GOOD, endings)), cuts)
    assert (rig.rows, rig.rejected) == (GOOD_ROWS, [])


@given(st.lists(st.binary(max_size=30) | st.sampled_from(GOOD + BAD[:-1])), cuts)
def test_every_line_is_stored_or_counted(pieces, cuts):
    data = b"\n".join([*pieces, b""])
    lines = [line for line in data.replace(b"*/", b"*/\n").splitlines() if line.strip()]
    rig = Rig(fields=3).run(data, cuts)
    assert len(rig.rows) + len(rig.rejected) == len(lines)
    assert rig.rows == [GOOD_ROWS[GOOD.index(line)] for line in lines if line in GOOD]


def test_the_field_count_is_learnt_from_most_lines_and_then_kept():
    rig = Rig("a").run(b"\n".join([b"7", *GOOD, *[b"9,9"] * 20, b""]))
    assert rig.rows == [[n] for n in range(8)]
    assert rig.rejected[-1] == (b"9,9", "expected 3 fields, found 2")


def test_a_slow_sensor_need_not_wait_for_more_lines():
    rig = Rig()
    rig.decoder.feed(b"1,2,3\n")
    rig.decoder.pause()
    assert rig.take().rows == [[1, 2, 3]]


def test_fragments_at_either_end_are_never_stored():
    rig = Rig(mid_stream=True).run(b"3.4,5,6\n1,2,3\n4,5,6", [2])
    assert (rig.rows, rig.rejected) == ([[1, 2, 3]], [(b"4,5,6", "cut short")])


def test_an_endless_line_is_counted_once_and_its_tail_dropped():
    rig = Rig().run(b"1" * 100_000 + b",2,3\n4,5,6\n", range(0, 100_000, 1000))
    assert (rig.rows, len(rig.rejected)) == ([[4, 5, 6]], 1)


@pytest.mark.parametrize(
    ("table", "line", "row"),
    [
        ({"separator": ";", "decimal_comma": "True"}, b"1,5;-2;3,0E+2", [1.5, -2, 300]),
        ({"separator": "tab"}, b"1\t2\t3", [1, 2, 3]),
        ({"separator": "space"}, b"   1   +2  .5 ", [1, 2, 0.5]),
        ({}, b"1, NaN, 3", [1, NAN, 3]),
        ({"channels": [{"name": "a", "column": "2"}]}, b"$T_1,12:00:01,7.5,kg", [7.5]),
    ],
)
def test_dialects(table, line, row):
    assert_array_equal(Rig(**table).run(line + b"\n").rows, [row])


def test_a_damaged_sample_takes_up_time_and_a_message_does_not():
    assert Rig(fields=3).run(b"1,2,3\n1,,3\n1,2,3\nboot v1.2\n1,2,3\n").steps == [1, 2, 1]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"decimal_comma": True}, "another separator"),
        ({"fields": 2}, "no column 2"),
        ({"format": "frames", "sync": "A5G"}, "hexadecimal"),
        ({"format": "frames", "field_types": "int24"}, "choose from"),
        ({"format": "frames", "field_types": "int8 int8 int8", "fields": 4}, "one for each"),
    ],
)
def test_impossible_layouts_are_refused(table, words):
    with pytest.raises(UserError, match=words):
        Rig(**table)


# The published check values for the text "123456789", as they are sent in a big-endian frame.
@pytest.mark.parametrize(
    ("checksum", "sent"),
    {
        "none": "",
        "sum8": "DD",
        "xor": "31",
        "crc16-modbus": "374B",
        "crc16-ccitt": "29B1",
        "crc16-xmodem": "31C3",
        "crc32": "CBF43926",
    }.items(),
)
def test_checksums(checksum, sent):
    frame = b"\xaa\x55123456789" + bytes.fromhex(sent)
    layout = {"counter": "none", "field_types": "uint8", "fields": 9, "checksum": checksum}
    damaged = frame.replace(b"5", b"0") if sent else frame[:5]
    rig = Rig(format="frames", **layout).run(frame + damaged + frame)
    assert_array_equal(rig.rows, [list(b"123"), [NAN] * 3, list(b"123")][:: 1 if sent else 2])
    assert len(rig.rejected) == 1


def test_a_frame_with_every_part():
    def frame(counter):
        body = b"\xeb\x90\x07" + struct.pack("<HhIhI", counter, -1, 2**32 - 1, counter % 9, 5)
        return body + struct.pack("<I", CHECKSUMS["crc32"].compute(body)) + b"\r\n"

    rig = Rig(
        "ab",
        format="frames",
        sync="0xEB 0x90",
        header_bytes=1,
        counter="uint16",
        field_types="int16, uint32",
        byte_order="little",
        samples_per_frame=2,
        checksum="crc32",
        checksum_covers_sync=True,
        trailer_bytes=2,
    ).run(frame(65535) + frame(0) + frame(4))
    first = [-1, 2**32 - 1]
    assert_array_equal(rig.rows, [first, [6, 5], first, [0, 5], [NAN, NAN], first, [4, 5]])
    assert (rig.steps, rig.rejected) == ([1, 1, 1, 1, 1, 6, 1], [])


@given(st.lists(st.binary(max_size=20) | st.just(b"\xaa\x55"), min_size=10, max_size=10), cuts)
def test_frames_are_found_again_after_any_noise(noises, cuts):
    data = b"".join(noise + sum8_frame(n, n, 2 * n) for n, noise in enumerate(noises))
    rig = Rig("ab", format="frames").run(data, cuts)
    assert rig.rows == [[n, 2 * n] for n in range(10)]
    assert bool(rig.rejected) == any(noises)


def test_a_cut_frame_is_not_completed_from_the_next_even_if_its_sum_holds():
    stored = set()
    for byte in range(256):  # One of these makes the sum come out right.
        cut = b"\xaa\x55\x01" + bytes([byte])
        rig = Rig("ab", format="frames").run(cut + sum8_frame(2, 1, 2) + sum8_frame(3, 1, 2))
        stored |= set(map(tuple, rig.rows))
    assert stored == {(1, 2)}


def test_repeated_and_overtaken_frames_are_dropped():
    rig = Rig("a", format="frames").run(b"".join(sum8_frame(n, n) for n in (1, 1, 2, 4, 3, 5)))
    assert_array_equal(rig.rows, [[1], [2], [NAN], [4], [5]])
    assert [why for _frame, why in rig.rejected] == ["repeated or out of order"] * 2


def test_joining_within_a_frame_is_no_fault_but_endless_noise_is():
    assert not Rig("a", True, format="frames").run(sum8_frame(0, 0)[3:] + sum8_frame(1, 1)).rejected
    rig = Rig("a", True, format="frames")
    rig.decoder.feed(b"\x01" * 808)
    assert len(rig.rejected) == 100


@given(st.binary(max_size=400), cuts)
def test_records_survive_any_chunking_and_never_hold_infinity(data, cuts):
    data = struct.pack(">ff", np.inf, 1) + data
    with np.errstate(invalid="ignore"):
        sent = np.frombuffer(data[: len(data) // 8 * 8], ">f4").reshape(-1, 2).astype(float)
    rig = Rig("ab", format="records").run(data, cuts)
    assert_array_equal(rig.rows, np.where(np.isinf(sent), NAN, sent))
    assert len(rig.rejected) == np.isinf(sent).any(axis=1).sum() + bool(len(data) % 8)
