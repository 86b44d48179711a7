import threading

import pytest

from emocore.runtime.resources import Resources


@pytest.fixture
def resources():
    made = Resources(threads=2)
    yield made
    made.close()


def test_work_within_work_keeps_its_order_while_every_thread_is_busy(resources):
    def row(first):
        return resources.spread(lambda second: first * second, range(20))

    assert resources.spread(row, range(6)) == [[first * second for second in range(20)] for first in range(6)]


def test_an_idle_thread_helps_a_busy_one(resources):
    meeting = threading.Barrier(2, timeout=60)  # which one thread alone never passes
    arrivals = resources.spread(lambda count: resources.spread(lambda _: meeting.wait(), range(count)), [2, 0])
    assert sorted(arrivals[0]) == [0, 1]


def test_an_error_within_reaches_the_caller(resources):
    with pytest.raises(ZeroDivisionError):
        resources.spread(lambda _: resources.spread(lambda number: 1 / number, range(3)), range(2))
