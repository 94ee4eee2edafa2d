"""A queue that shares work equally, at each level of a hierarchy."""

from collections import OrderedDict, deque
from itertools import chain
from typing import Generic, TypeVar

T = TypeVar("T")

QUANTUM = 200
"""The work that a lane is granted at each turn."""


class FairQueue(Generic[T]):
    """Deficit round robin over nested lanes, such as servers and then their members.

    A lane saves up for a costly item while the others are served, so that a flood of costly items
    gets no more work done than a flood of cheap ones. Every path must have the same length.
    """

    __slots__ = ("_credit", "_items", "_lanes", "size", "work")

    def __init__(self) -> None:
        self._lanes: OrderedDict[str, FairQueue[T]] = OrderedDict()
        self._items: deque[tuple[T, int]] = deque()
        self._credit = 0
        self.size = 0
        self.work = 0

    def add(self, item: T, work: int, *path: str) -> None:
        """Append an item to the lane that `path` names."""
        self.size += 1
        self.work += work
        if not path:
            self._items.append((item, work))
            return
        if path[0] not in self._lanes:
            self._lanes[path[0]] = FairQueue()
        self._lanes[path[0]].add(item, work, *path[1:])

    def size_of(self, *path: str) -> int:
        """Count the items in one lane."""
        if not path:
            return self.size
        lane = self._lanes.get(path[0])
        return lane.size_of(*path[1:]) if lane else 0

    def next_work(self) -> int:
        """Bring the lane whose turn it is to the front, and return the work of its next item."""
        if self._items:
            return self._items[0][1]
        while True:
            name, lane = next(iter(self._lanes.items()))
            work = lane.next_work()
            if len(self._lanes) == 1:
                lane._credit = work
            if lane._credit >= work:
                return work
            lane._credit += QUANTUM
            self._lanes.move_to_end(name)

    def pop(self) -> T:
        """Remove the item whose turn it is."""
        self.next_work()
        return self._pop_front()[0]

    def shed(self, *suspect: str) -> T:
        """Remove the oldest item of a lane that holds at least its share of the work.

        `suspect` is the path to try first, which spares a search during a flood.
        """
        return self._shed(suspect)[0]

    def _pop_front(self) -> tuple[T, int]:
        if self._items:
            return self._removed(self._items.popleft())
        name, lane = next(iter(self._lanes.items()))
        entry = lane._pop_front()
        lane._credit -= entry[1]
        return self._removed(entry, name)

    def _shed(self, suspect: tuple[str, ...]) -> tuple[T, int]:
        if self._items:
            return self._removed(self._items.popleft())
        lanes = self._lanes
        names = (name for name in chain(suspect[:1], lanes) if name in lanes)
        name = next(name for name in names if lanes[name].work * len(lanes) >= self.work)
        return self._removed(lanes[name]._shed(suspect[1:]), name)

    def _removed(self, entry: tuple[T, int], lane: str | None = None) -> tuple[T, int]:
        self.size -= 1
        self.work -= entry[1]
        if lane is not None and not self._lanes[lane].size:
            del self._lanes[lane]
        return entry
