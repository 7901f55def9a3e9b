"""Which message an answer counts for."""

import math
import time

from sim_bridge.ros.lockstep.ledger import Ledger


def timed_out(times):
    ledger = Ledger()
    for _ in range(times):
        ledger.ask(5.0)
        assert ledger.give_up_if_due(math.inf) == 5.0
    return ledger


def test_each_message_needs_its_own_answer_within_the_longest_timeout():
    ledger = Ledger()
    ledger.ask(1000.0)
    ledger.ask(1.0)
    ledger.answer(0)
    assert (ledger.give_up_if_due(time.perf_counter() + 500), ledger.open) == (None, 1)
    ledger.answer(0)
    assert (ledger.open, ledger.answers, ledger.timeouts) == (0, 2, 0)


def test_late_answers_do_not_pass_for_the_present_one():
    ledger = timed_out(2)
    ledger.ask(5.0)
    still_open = []
    for _ in range(3):
        ledger.answer(0)
        still_open.append(ledger.open)
    assert (still_open, ledger.timeouts, ledger.unasked) == ([1, 1, 0], 2, 0)


def test_a_client_that_skipped_messages_is_in_step_after_one_silent_wait():
    ledger = timed_out(3)
    ledger.ask(5.0)
    ledger.answer(0)
    assert (ledger.give_up_if_due(math.inf), ledger.open, ledger.timeouts) == (None, 0, 3)
    ledger.ask(5.0)
    ledger.answer(0)
    assert ledger.open == 0


def test_what_arrived_before_the_message_does_not_answer_it():
    ledger = Ledger()
    earlier_ns = time.time_ns() - 1
    ledger.ask(5.0)
    ledger.answer(earlier_ns)
    assert (ledger.open, ledger.unasked) == (1, 1)
    ledger.answer(time.time_ns())
    assert ledger.open == 0


def test_a_reset_outdates_the_answers_that_are_due_and_no_others():
    ledger = timed_out(1)
    ledger.ask(5.0)
    ledger.outdate()
    outdated = []
    for _ in range(3):
        outdated.append(ledger.is_next_outdated)
        ledger.answer(0)
    assert outdated == [True, True, False]
