"""Instruments whose dialect is chosen in the Setup forms."""

import socket

import pytest
from pymodbus.server import ModbusTcpServer

from gui.setup.outline import stated
from tests.gui.setup_operator import Operator
from tests.sources.links import LOOPBACK, free_port, repeating
from tests.sources.test_labview_arrays import SAMPLES, flattened
from tests.sources.test_line_dialects import read
from tests.sources.test_modbus import serving


@pytest.fixture
def operator(window, until):
    operator = Operator(window, until)
    operator.press("New rig")
    return operator


def wire(operator, **values):
    operator.setup.show_page("channels")
    operator.fill(name="a")
    operator.setup.channels.tabs.setCurrentIndex(1)
    operator.fill(**values)


def test_a_byte_order_is_chosen(operator):
    port = free_port()
    with serving(ModbusTcpServer, address=(LOOPBACK, port)):
        operator.press("Add by hand", "Modbus TCP")
        operator.fill(host=LOOPBACK, port=port)
        wire(operator, address=606, type="float32", word_order="DCBA")
        operator.sees("a", "31.50")


def test_channels_added_in_the_window_take_no_named_field_by_its_place(operator):
    operator.press("Add by hand", "UDP")
    operator.fill(port=free_port(socket.SOCK_DGRAM))
    operator.setup.show_page("channels")
    operator.setup.channels.add_button.click()
    channels = operator.setup.draft.outline["sources"][0]["_channels"]
    rig = read(*["temp:21.5,pressure:3.2"] * 6, channels=list(map(stated, channels)))
    assert (len(channels), rig.rows) == (2, [])


def test_a_field_name_and_then_arrays_are_chosen(operator):
    port, datagrams = free_port(socket.SOCK_DGRAM), [b"torque:50.5,speed:900"]
    with (
        socket.socket(type=socket.SOCK_DGRAM) as sender,
        repeating(lambda: sender.sendto(datagrams[-1], (LOOPBACK, port)), 0.1),
    ):
        operator.press("Add by hand", "UDP")
        operator.fill(port=port)
        wire(operator, field="speed")
        operator.sees("a", "900.0")
        datagrams.append(flattened(SAMPLES[25:26, :1], "interleaved"))
        operator.setup.show_page("devices")
        operator.press("Binary")
        operator.fill(format="arrays", array_layout="interleaved")
        operator.setup.show_page("channels")
        operator.sees("a", "25.00")
