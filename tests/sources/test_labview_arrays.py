"""Arrays as Flatten To String writes them: a 32-bit size for each dimension, then row by row."""

import re
import socket
import struct
import tomllib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from acquisition.sources.network import TcpSource, UdpSource
from resources.messages import UserError
from tests.sources.links import collect, free_port, named, opened, read_until
from tests.sources.test_decoders import Rig, cuts
from tests.sources.test_network import DOCS, connect, send_datagrams

LAYOUTS = ["row-per-sample", "row-per-channel", "interleaved", "clusters", "bytes"]
SAMPLES = np.arange(200)[:, None] + [0, 1000, 2000]
ORDERS = {"big": ">", "little": "<"}


def flattened(samples, layout, kind="float32", order="big"):
    array = samples.T if layout == "row-per-channel" else samples
    data = array.astype(np.dtype(kind).newbyteorder(ORDERS[order])).tobytes()
    counts = {"interleaved": [array.size], "clusters": [len(array)], "bytes": [len(data)]}
    sizes = counts.get(layout, array.shape)
    return struct.pack(f"{ORDERS[order]}{len(sizes)}i", *sizes) + data


def arrays(counts, *how):
    return [flattened(part, *how) for part in np.split(SAMPLES, np.cumsum(counts))[:-1]]


def sent(rig, messages):
    for message in messages:
        rig.decoder.feed(message)
        rig.take()
    return rig


@pytest.mark.parametrize("layout", LAYOUTS)
@given(st.sampled_from(["float32", "float64", "int16"]), st.sampled_from(list(ORDERS)), cuts)
def test_arrays_of_any_length_in_any_pieces(layout, kind, order, cuts):
    data = b"".join(arrays([0, 7, 1, 0, 3, 20], layout, kind, order))
    rig = Rig(format="arrays", array_layout=layout, field_types=kind, byte_order=order)
    assert (rig.run(data, cuts).rows, rig.rejected) == (SAMPLES[:31].tolist(), [])


@pytest.mark.parametrize("stated", LAYOUTS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_wrong_layout_stores_nothing_and_is_named(layout, stated):
    rig = sent(Rig(format="arrays", array_layout=stated), arrays([12] * 16, layout))
    rig.decoder.finish()
    assert rig.take().rows == (SAMPLES[:192].tolist() if layout == stated else [])
    assert layout == stated or "array_layout" in rig.rejected[0][1]


def test_a_byte_count_before_a_size_is_refused():
    inner = flattened(SAMPLES[:10, :2], "row-per-sample")
    rig = Rig("ab", format="arrays", array_layout="bytes").run(len(inner).to_bytes(4) + inner)
    assert (rig.rows, len(rig.rejected)) == ([], 1)


def test_mixed_types_are_clusters():
    with pytest.raises(UserError, match="clusters"):
        Rig("ab", format="arrays", field_types="int16, float32")
    rig = Rig("ab", format="arrays", field_types="int16, float32", array_layout="clusters")
    assert rig.run(struct.pack(">ihfhf", 2, 1, 2, 3, 4)).rows == [[1, 2], [3, 4]]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("kind", ["float32", "float64", "int32", "int16"])
@pytest.mark.parametrize("counts", [[20] * 5, [1] * 50, [20, 31, 17, 25], [0, 20, 20, 20]])
def test_sizes_among_records_are_refused(counts, kind, order, layout):
    rig = Rig(format="records", field_types=kind, byte_order=order)
    sent(rig, arrays(counts, layout, kind, order))
    assert not np.any(rig.rows)
    assert 'format to "arrays"' in rig.rejected[-1][1]


@pytest.mark.parametrize("layout", LAYOUTS)
@given(cuts)
def test_sizes_are_refused_in_any_pieces_and_under_the_wrong_type(layout, cuts):
    assert not Rig(format="records").run(b"".join(arrays([9] * 4, layout, "float64")), cuts).rows


@pytest.mark.parametrize("kind", ["int32", "int16", "uint8", "float32"])
@pytest.mark.parametrize("fields", [1, 2, 3])
def test_bare_records_that_begin_like_a_size_are_all_stored(kind, fields):
    random = np.random.default_rng(fields)
    for level, noise, block in random.integers([0, 0, 1], [60, 4, 80], (40, 3)):
        values = (level + random.integers(0, noise + 1, (600, fields))).astype(kind)
        data, size = values.astype(values.dtype.newbyteorder(">")).tobytes(), values[:block].nbytes
        rig = Rig("abc"[:fields], format="records", field_types=kind)
        sent(rig, [data[at : at + size] for at in range(0, len(data), size)])
        assert (rig.rows, rig.rejected) == (values.tolist(), [])


def test_a_slow_sender_of_integers_is_not_kept_waiting():
    rig = sent(Rig("a", format="records", field_types="int32"), [struct.pack(">i", 50)])
    rig.decoder.pause()
    assert rig.take().rows == [[50]]


def test_a_size_that_the_rig_skips_as_a_field_is_no_fault():
    channels = [{"name": "a", "column": 1}, {"name": "b", "column": 2}]
    rig = sent(Rig(format="records", channels=channels), [struct.pack(">iff", 2, 5, 6)] * 40)
    assert rig.rows == [[5, 6]] * 40


def test_the_rig_in_the_manual_reads_what_its_blocks_send():
    (example,) = re.findall(
        r"```toml\n(.*?)```", (DOCS / "from-labview.md").read_text("utf-8"), re.S
    )
    table = tomllib.loads(example)["sources"][0] | {"port": free_port()}
    assert table.pop("kind") == "tcp"
    with opened(TcpSource, **table) as source, connect(source) as sender:
        sender.sendall(flattened(SAMPLES[:, :2], "row-per-channel", "float64"))
        assert_array_equal(collect(source, 200).values.T, SAMPLES[:, :2])


def test_a_sender_that_is_mended_is_taken_up():
    table = {"port": free_port(), "format": "records", "channels": named(*"abc")}
    with opened(TcpSource, **table) as source:
        with connect(source) as sender:
            sender.sendall(b"".join(arrays([50] * 3, "row-per-sample")))
            assert read_until(source, lambda _blocks: source.rejected) == []
        with connect(source) as sender:
            sender.sendall(SAMPLES.astype(">f4").tobytes())
            assert_array_equal(collect(source, 200).values.T, SAMPLES)


@pytest.mark.parametrize("kind", ["float32", "int32"])
def test_datagrams_with_sizes(kind):
    datagrams = [flattened(SAMPLES[:10, :2], "row-per-sample", kind)] * 2
    table = {"port": free_port(socket.SOCK_DGRAM), "field_types": kind, "channels": named(*"ab")}
    with opened(UdpSource, format="records", **table) as source:
        send_datagrams(source, *datagrams)
        assert read_until(source, lambda _blocks: source.rejected == 2) == []
    with opened(UdpSource, format="arrays", **table) as source:
        send_datagrams(source, datagrams[0][:-4], *datagrams)
        assert_array_equal(collect(source, 20).values.T, [*SAMPLES[:10, :2]] * 2)
