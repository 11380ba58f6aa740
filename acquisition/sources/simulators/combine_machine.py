"""The combine itself: crop flowing through it, and one engine turning its shafts by belts.

Speeds are shares of each shaft's nominal speed, so that belts need no ratios.
"""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from acquisition.sources.simulators.combine_driver import Controls
from acquisition.sources.simulators.simulator import Wander, scatter

STEP_S = 0.02
HEADER_WIDTH_M = 2.5
_SETTLING_S = 6.0
_TRAVEL_LAG_S = 0.6
_PLOT_EDGE_M = 1.0  # The distance over which one density of crop gives way to the next.

_ENGINE_POWER_W = 110e3
_AUXILIARIES_W = 8e3
_TRAVEL_W_PER_KMH = 2.2e3
_ENGINE_INERTIA_S = 2.5  # The time that full torque would take to bring it up to speed.
_GOVERNOR_DROOP = 0.06
_GOVERNOR_LAG_S = 0.2
_BELT_CREEP = 0.05  # The slip at which a belt carries three quarters of all that it can.

_CYLINDER_CAPACITY_KG_S = 10.45  # Of ordinary straw, at nominal speed.
_WEDGED_KG = 6.0  # This much crop, packed into the concave, drags as hard as the belt can pull.


@dataclass(frozen=True)
class ShaftDesign:
    name: str
    nominal_rpm: float
    idle_nm: float
    nm_per_kg_s: float
    belt_limit_nm: float
    inertia_s: float  # The time that the belt's limit would take to bring it up to speed.
    has_torque_sensor: bool = False
    ripple: float = 0.0  # The share of the crop's torque that comes and goes once a turn.


SHAFTS = (
    ShaftDesign("reel", 36, 40, 9, 400, 0.5),
    ShaftDesign("stalk auger", 180, 18, 14, 290, 0.6, has_torque_sensor=True, ripple=0.06),
    ShaftDesign("conveyor", 420, 22, 10, 240, 0.7, has_torque_sensor=True, ripple=0.04),
    ShaftDesign("cylinder", 900, 55, 46, 950, 1.5, has_torque_sensor=True, ripple=0.02),
    ShaftDesign("blower", 1250, 45, 0.2, 130, 1.5),
    ShaftDesign("grain auger", 560, 8, 3.5, 90, 0.35),
    ShaftDesign("tailing auger", 480, 6, 1.6, 50, 0.35),
)


class _Shaft:
    def __init__(self, design: ShaftDesign, rng: np.random.Generator) -> None:
        self.design = design
        self.speed, self.torque_nm, self.drawn_w = 1.0, 0.0, 0.0
        self._belt_limit_nm = design.belt_limit_nm * scatter(rng, 0.1)  # Its tension today.
        self._friction = Wander(rng, 0.03, 0.5)
        self._nominal_rad_s = design.nominal_rpm * math.tau / 60
        self._angle = rng.uniform(0, math.tau)

    def turn(self, engine_speed: float | None, flow_kg_s: float, drag_nm: float) -> None:
        """Advance one step. With the clutch out there is no `engine_speed`."""
        design = self.design
        self._angle += self.speed * self._nominal_rad_s * STEP_S
        crop_nm = design.nm_per_kg_s * flow_kg_s * (1 + design.ripple * math.sin(self._angle))
        load_nm = (design.idle_nm + crop_nm) * (1 + self._friction.advance(STEP_S)) + drag_nm
        grip = 0.0 if engine_speed is None else math.tanh((engine_speed - self.speed) / _BELT_CREEP)
        pull_nm = grip * self._belt_limit_nm
        change = (pull_nm - load_nm) / design.belt_limit_nm * STEP_S / design.inertia_s
        self.speed = max(self.speed + change, 0.0)
        # A shaft at rest carries only what its belt puts on it.
        self.torque_nm = load_nm if self.speed else pull_nm
        self.drawn_w = pull_nm * self._nominal_rad_s


class _Passage:
    """Carries crop from one part to the next: a delay, and some smoothing of the mat."""

    def __init__(self, delay_s: float, smoothing_s: float) -> None:
        self._on_the_way = deque([0.0] * round(delay_s / STEP_S))
        self._share, self._flow_kg_s = STEP_S / smoothing_s, 0.0

    def carry(self, flow_kg_s: float) -> float:
        self._on_the_way.append(flow_kg_s)
        self._flow_kg_s += (self._on_the_way.popleft() - self._flow_kg_s) * self._share
        return self._flow_kg_s


class Machine:
    """Already harvesting at the rated feed when it is built."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.shafts = [_Shaft(design, rng) for design in SHAFTS]
        self.travel_kmh = Controls.speed_kmh
        self.stalled_for_s = 0.0
        self._cylinder = self.shafts[3]
        self._crop_kg_m2 = Controls.crop_kg_m2
        self._dampness = scatter(rng, 0.02)  # Damp straw is tough, and acts as more straw.
        self._terrain = Wander(rng, 0.012, 3.0)
        self._patches, self._tufts = Wander(rng, 0.025, 3.0), Wander(rng, 0.08, 0.25)
        self._to_auger, self._to_conveyor = _Passage(0.2, 0.08), _Passage(0.4, 0.1)
        self._to_cylinder = _Passage(0.6, 0.12)
        self._to_grain_auger, self._to_tailing_auger = _Passage(1.2, 0.6), _Passage(2.2, 0.9)
        self._packed_kg = 0.0
        self._engine_speed, self._throttle = 1.03, 0.5
        for _step in range(round(_SETTLING_S / STEP_S)):
            self.advance(Controls())

    @property
    def is_labouring(self) -> bool:
        """Enough crop has packed into the cylinder for the driver to hear it."""
        return self._packed_kg > _WEDGED_KG / 3

    def advance(self, controls: Controls) -> None:
        cut_kg_s = self._cut(controls)
        auger_kg_s = self._to_auger.carry(cut_kg_s)
        conveyor_kg_s = self._to_conveyor.carry(auger_kg_s)
        threshed_kg_s = self._thresh(self._to_cylinder.carry(conveyor_kg_s))
        wedged = (self._packed_kg / _WEDGED_KG) ** 2
        # A packed cylinder takes crop badly, so the mat backs up into the conveyor and the auger.
        loads = (
            (cut_kg_s, 0.0),
            (auger_kg_s, 25 * min(wedged, 2.0)),
            (conveyor_kg_s, 40 * min(wedged, 2.0)),
            (threshed_kg_s, self._cylinder.design.belt_limit_nm * min(wedged, 1.4)),
            (threshed_kg_s, 0.0),
            (self._to_grain_auger.carry(threshed_kg_s), 0.0),
            (self._to_tailing_auger.carry(threshed_kg_s), 0.0),
        )
        engine_speed = self._engine_speed if controls.clutch_in else None
        for shaft, (flow_kg_s, drag_nm) in zip(self.shafts, loads, strict=True):
            shaft.turn(engine_speed, flow_kg_s, drag_nm)
        self._govern()
        if controls.clear_cylinder:
            self._packed_kg = self.stalled_for_s = 0.0
        elif self.stalled_for_s or (wedged > 1 and not self._cylinder.speed):
            self.stalled_for_s += STEP_S

    def _cut(self, controls: Controls) -> float:
        """Move on, and return the feed rate, weighted by how tough the straw is."""
        metres = self.travel_kmh / 3.6 * STEP_S
        wheel_slip = max(0.01 + 0.0065 * (controls.speed_kmh - 6), 0.0)
        target_kmh = controls.speed_kmh * (1 - wheel_slip + self._terrain.advance(metres))
        target_kmh *= min(self._engine_speed, 1.0)  # The driver makes up for droop, but no more.
        if self._cylinder.speed < 0.9 and not self.is_labouring:
            target_kmh = 0.0  # The cylinder is still running up.
        self.travel_kmh += (target_kmh - self.travel_kmh) * STEP_S / _TRAVEL_LAG_S
        self._crop_kg_m2 += (controls.crop_kg_m2 - self._crop_kg_m2) * metres / _PLOT_EDGE_M
        unevenness = 1 + self._patches.advance(metres) + self._tufts.advance(metres)
        feed_kg_s = self.travel_kmh / 3.6 * HEADER_WIDTH_M * self._crop_kg_m2 * unevenness
        # A dense stand dries more slowly.
        return feed_kg_s * self._dampness * (self._crop_kg_m2 / Controls.crop_kg_m2) ** 0.1

    def _thresh(self, arriving_kg_s: float) -> float:
        """What the cylinder cannot pass stays in it, slows it, and so lowers what it can pass."""
        offered_kg_s = arriving_kg_s + self._packed_kg / STEP_S
        threshed_kg_s = min(offered_kg_s, _CYLINDER_CAPACITY_KG_S * self._cylinder.speed)
        self._packed_kg = (offered_kg_s - threshed_kg_s) * STEP_S
        return threshed_kg_s

    def _govern(self) -> None:
        drawn_w = _AUXILIARIES_W + _TRAVEL_W_PER_KMH * self.travel_kmh
        demand = (drawn_w + sum(shaft.drawn_w for shaft in self.shafts)) / _ENGINE_POWER_W
        opening = min(max(1 + (1 - self._engine_speed) / _GOVERNOR_DROOP, 0.0), 1.0)
        # Pulled below its rated speed, a diesel gives a little more torque.
        opening += min(max(1 - self._engine_speed, 0.0), 0.25)
        self._throttle += (opening - self._throttle) * STEP_S / _GOVERNOR_LAG_S
        self._engine_speed += (self._throttle - demand) * STEP_S / _ENGINE_INERTIA_S
