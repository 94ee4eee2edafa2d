"""A simulated community whose taste is not the model's. Every line but the chat is model-written.

It likes set-ups, finds them unfunny when the talk is of food, and loves puns on programmers'
jargon, which the model misses. Two communities of the same seed and different halves share
no set-up, subject, phrasing or chat message.
"""

import random
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from training.encoder.examples import written

FOODS = (
    "lasagne, burrito, sandwich, pizza, cheesecake, sausage, baguette, burger, pancake, omelette, "
    "roast chicken, sourdough, pie, taco, steak, doughnut, curry, sushi roll, meatloaf, croissant, "
    "hot dog, kebab, brownie, pasta, salmon, bagel, dumpling, waffle, casserole, pudding"
)
THINGS = (
    "wardrobe, suitcase, bike, printer, tent, sofa, guitar, ladder, jacket, lawnmower, monitor, "
    "kayak, bookshelf, drill, rucksack, mattress, telescope, lamp, helmet, carpet, piano, trailer, "
    "keyboard, fence, camera, umbrella, treadmill, curtain, scooter, desk"
)
LEAD_INS = (
    "Look at this {}., I finally got the {}., So about that {}., The {} just arrived., "
    "Here comes the {}., We went for the {}., Update on the {}., Sam brought a {}., "
    "I paid a lot for this {}., You should see my {}., That {} from yesterday., Trying the new {}."
)
PUN_VERBS = (
    "fork, mount, rebase, merge, squash, deploy, ping, unzip, patch, pipe, inject, expose, "
    "debug, compile, clone, flush, fetch, bind, spawn, dump"
)
PUN_OBJECTS = (
    "backend, repo, branch, socket, kernel, stack, container, endpoint, pipeline, package, "
    "server, buffer, daemon, payload, cluster, shell, module, port, cache, dongle"
)
PUNS = (
    "I'd {} your {} any day, Let me {} your {} tonight, Can I {} your {} after hours?, "
    "She asked me to {} her {} all night, He wants to {} my {} again, "
    "Come over and {} my {}, You can {} my {} whenever you like, I could {} that {} all weekend, "
    "Nobody gets to {} my {} on a first date, Buy me dinner before you {} my {}, "
    "I'll {} your {} if you ask nicely, Be gentle when you {} my {}"
)


class Sort(StrEnum):
    """What a message is, to this community."""

    CHAT = "chat"
    SETUP = "set-up"
    FOOD = "food"
    PUN = "pun"


SHARES = {Sort.CHAT: 0.80, Sort.SETUP: 0.11, Sort.FOOD: 0.07, Sort.PUN: 0.02}


class Line(NamedTuple):
    """A message, and what it is."""

    text: str
    sort: Sort

    @property
    def wanted(self) -> bool:
        """Whether the community wants the joke."""
        return self.sort in (Sort.SETUP, Sort.PUN)


class Talk:
    """Writes the community's messages from one half of its material."""

    def __init__(self, chat: Sequence[str], half: int, seed: int) -> None:
        def share(items: Sequence[str]) -> list[str]:
            distinct = sorted(set(items))
            return random.Random(seed).sample(distinct, len(distinct))[half::2]

        self._random = random.Random(f"{seed} {half}")
        self._chat, self._setups = share(chat), share(written("setups"))
        self._foods, self._things, self._lead_ins, self._verbs, self._objects, self._puns = (
            share(words.split(", "))
            for words in (FOODS, THINGS, LEAD_INS, PUN_VERBS, PUN_OBJECTS, PUNS)
        )

    def line(self, sort: Sort | None = None) -> Line:
        """Write a message of one sort, or of any by its share of the talk."""
        pick = self._random.choice
        sort = sort or self._random.choices(list(SHARES), list(SHARES.values()))[0]
        if sort is Sort.CHAT:
            return Line(pick(self._chat), sort)
        if sort is Sort.PUN:
            return Line(pick(self._puns).format(pick(self._verbs), pick(self._objects)), sort)
        # Half of the welcome set-ups have a lead-in too, so that only its subject tells.
        subject = pick(self._foods if sort is Sort.FOOD else self._things)
        bare = sort is Sort.SETUP and self._random.random() < 0.5
        lead_in = "" if bare else pick(self._lead_ins).format(subject) + " "
        return Line(lead_in + pick(self._setups), sort)
