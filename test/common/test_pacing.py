"""Which hold-ups the pacer makes good, on clocks that the test turns."""

from types import SimpleNamespace

import pytest

from sim_bridge.common import pacing

STEP_NS = 10**6


@pytest.mark.parametrize(
    ("yields", "held_s", "worked_s", "made_good_s"),
    [(False, 0.1, 0, 0.1), (False, 1, 1, 0.25), (True, 0.1, 0, 0), (True, 0.1, 0.04, 0.04), (True, 1, 1, 0.25)],
)
def test_time_that_races_by_after_a_hold_up(monkeypatch, yields, held_s, worked_s, made_good_s):
    clocks = SimpleNamespace(perf_counter=lambda: 0, process_time=lambda: 0)
    monkeypatch.setattr(pacing, "time", clocks)
    pacer = pacing.Pacer(2, yields=yields)
    clocks.perf_counter = lambda: held_s
    clocks.process_time = lambda: worked_s
    time_ns = STEP_NS
    while pacer.seconds_until(time_ns) <= 0:
        time_ns += STEP_NS
    assert time_ns / 1e9 / 2 == pytest.approx(made_good_s, abs=0.004)
