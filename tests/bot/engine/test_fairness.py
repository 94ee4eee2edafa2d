from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from bot.engine.fairness import QUANTUM, FairQueue
from bot.engine.limits import Limit, RateLimiter

names = st.sampled_from("abc")
works = st.integers(1, 5000)


@given(st.lists(st.tuples(names, names, works, st.sampled_from(["", "pop", "shed"])), max_size=60))
def test_every_item_leaves_once_and_a_member_s_leave_in_order(steps):
    queue, left = FairQueue(), []
    for number, (server, member, work, then) in enumerate(steps):
        queue.add((server, member, number), work, server, member)
        if then:
            left.append(queue.pop() if then == "pop" else queue.shed(server, member))
    left += [queue.pop() for _ in range(queue.size)]
    assert (sorted(item[2] for item in left), queue.work) == ([*range(len(steps))], 0)
    assert sorted(left, key=lambda item: item[:2]) == sorted(left)


@given(works, works, st.booleans())
def test_two_floods_get_equal_work_whatever_their_items_cost(first, second, same_server):
    queue, done = FairQueue(), Counter()
    for member, work in (("a", first), ("b", second)):
        for _ in range(200):
            queue.add((member, work), work, "s" if same_server else member, member)
    for _ in range(200):
        member, work = queue.pop()
        done[member] += work
        assert abs(done["a"] - done["b"]) <= max(first, second) + 2 * QUANTUM


def test_a_server_gains_nothing_by_having_more_members():
    queue = FairQueue()
    for number in range(100):
        queue.add("crowd", QUANTUM, "crowd", str(number))
        queue.add("alone", QUANTUM, "alone", "ann")
    assert Counter(queue.pop() for _ in range(100)) == {"crowd": 50, "alone": 50}


@given(st.lists(st.floats(0, 20), max_size=80))
def test_a_member_never_exceeds_the_burst_and_the_rate(gaps):
    limiter, limit, now, allowed = RateLimiter(), Limit("x", 3, 10.0), 0.0, 0
    for gap in gaps:
        now += gap
        allowed += limiter.take(limit, "ann", now)
        assert 1 <= allowed <= 3 + now / 10 + 1e-6
    assert limiter.take(limit, "bob", now) and limiter.take(limit, "ann", now + 10.1)


def test_a_clock_that_steps_back_locks_nobody_out():
    limiter, limit = RateLimiter(), Limit("x", 1, 10.0)
    assert [limiter.take(limit, "ann", now) for now in (9000, 0, 10)] == [True, False, True]
