"""Random splits of the RCT, and random samples, at a cost that does not grow with N.

Toss a coin for every unit, and keep the result only if half are heads: that is a random split.
Only the units that an arm can reach need their coins, and one random word holds 64. For the rest,
it is enough to know the chance that they would make the halves even.
"""

from typing import Any

import numpy as np
from scipy.special import gammaln

from .compiler import Floats, Integers, Kernel

WORDS_AT_ONCE = 2**17  # few enough to stay in the processor's cache
TRIALS_AT_ONCE = 512  # that walk together, for the same reason
HEADS, TAILS = 1, 0  # the first half, and the rest
UNLISTED = -1


def chances_of_even(N: int, tossed: int) -> Floats:
    """For each number of heads, the chance that the other coins complete a half; 1 at its best."""
    needed = N // 2 - np.arange(tossed + 1)
    logs = -gammaln(needed + 1) - gammaln(N - tossed - needed + 1)
    return np.exp(logs - logs.max())


def toss(chances: Floats, trials: int, rng: np.random.Generator) -> tuple[Any, Integers]:
    """The coins of some splits, as bits of [word, trial], and how many of each one's are tails."""
    tossed = len(chances) - 1
    words = -(-tossed // 64)
    coins, tails, done = np.empty((words, trials), np.int64), np.empty(trials, np.intp), 0
    while done < trials:
        tries = min(trials - done + 200, 1 + WORDS_AT_ONCE // words)  # most are usually kept
        tried = rng.integers(2**64, size=(words, tries), dtype=np.uint64)
        tried[-1] >>= np.uint64(-tossed % 64)
        heads = np.bitwise_count(tried).sum(axis=0, dtype=np.intp)
        kept = np.flatnonzero(rng.random(tries) < chances.take(heads))[: trials - done]
        new = slice(done, done + len(kept))
        coins[:, new], tails[new] = tried.view(np.int64).take(kept, axis=1), tossed - heads[kept]
        done += len(kept)
    return coins, tails


def _walk(
    coins: Any, units: Integers, y: Floats, side: int, left: Any, skip: Any, found: Floats
) -> None:
    for start in range(0, len(found), TRIALS_AT_ONCE):
        some = slice(start, start + TRIALS_AT_ONCE)
        to_go, to_skip, total = left[some], skip[some], found[some]
        for rank in range(len(units)):
            words, bit, outcome = (
                coins[units[rank] // 64][some],
                units[rank] % 64,
                y[rank],
            )
            if outcome != 0:
                for trial in range(len(total)):
                    is_ours = (words[trial] >> bit & 1) == side
                    is_visited = is_ours & (to_go[trial] > 0) & (to_go[trial] != to_skip[trial])
                    total[trial] += outcome if is_visited else 0.0
            signs = -1  # stays negative if no trial has visits to go
            for trial in range(len(total)):
                to_go[trial] -= (words[trial] >> bit ^ ~side) & 1
                signs &= to_go[trial] - 1
            if signs < 0:
                break


walk = Kernel(_walk, patience=100_000)  # steps: about 0.2 s


def best_of_side(coins: Any, units: Integers, y: Floats, side: int, j: int, idle: Any) -> Floats:
    """The total of y over the first j `units` on one side, passing over the `idle`-th, from 0."""
    left = np.full(coins.shape[1], j) + (idle < j)
    found = np.zeros(len(left))
    skip = np.where(idle < j, left - idle, 0 * left)  # how many are left when it is met
    walk(coins, units, y, side, left, skip, found, work=len(left) * 2 * j)
    return found


def random_of_tails(
    coins: Any, tails: Integers, y: Floats, deck: Floats, N: int, j: int, rng: np.random.Generator
) -> Floats:
    """The total over j random tails, of the outcomes y of the tossed units and those of the rest.

    The `deck` holds the rest's outcomes, but for the zeros. A visit that meets one of those zeros
    adds nothing, so most visits are passed over, and the rest scale their chances to match.
    """
    fewest_tails, fewest_untossed = N - N // 2 - j + 1, max(N - len(y) - j + 1, 1)
    # At most this share of the visits can meet a known tail or a unit of the deck.
    share = int(tails.max()) / fewest_tails + len(deck) / fewest_untossed
    share = max(share, 1 / N) if share < 1 / 2 else 1.0
    visits = _some_of(len(tails) * j, share, rng)
    draws = share * rng.random(len(visits))
    units, room, found = np.flatnonzero(y), np.empty(len(y)), np.zeros(len(tails))
    sample(coins, tails, y, units, deck, N, j, visits, draws, room, found, work=3 * len(visits))
    return found


def _some_of(count: int, chance: float, rng: np.random.Generator) -> Integers:
    """The numbers below `count`, each kept with this chance; the gaps are then geometric."""
    if chance == 1:
        return np.arange(count)
    parts = [np.array([-1])]
    while parts[-1][-1] < count:
        waits = rng.standard_exponential(int(1.02 * chance * count) + 10) / -np.log1p(-chance)
        parts.append(parts[-1][-1] + np.cumsum(waits.astype(np.intp) + 1))
    kept = np.concatenate(parts[1:])
    return kept[: np.searchsorted(kept, count)]


def _sample(
    coins: Any,
    tails: Integers,
    y: Floats,
    units: Integers,
    deck: Floats,
    N: int,
    j: int,
    visits: Integers,
    draws: Floats,
    room: Floats,
    found: Floats,
) -> None:
    trial, known, listed, dealt = -1, 0, UNLISTED, 0
    for at in range(len(visits)):
        if visits[at] >= (trial + 1) * j:
            trial = visits[at] // j
            known, listed, dealt = tails[trial], UNLISTED, 0
        visit = visits[at] - trial * j
        left = N - N // 2 - visit
        place = draws[at] * left  # among the tails that are left, of which the known come first
        if place >= known:
            # A tail whose coin was not tossed, and so any of the untossed units not yet visited.
            untossed = N - len(y) - (visit - (tails[trial] - known))
            pick = dealt + int((place - known) / (left - known) * untossed)
            if pick < len(deck):
                found[trial] += deck[pick]
                deck[dealt], deck[pick] = deck[pick], deck[dealt]
                dealt += 1
            continue
        # Of the known tails, those whose outcome is not zero come first. Few trials need them.
        known -= 1
        if listed == UNLISTED and place < len(units):
            listed = 0
            for unit in units:
                room[np.uintp(listed)] = y[unit]
                listed += ~coins[unit >> 6, trial] >> (unit & 63) & 1  # its word, and its bit
        if place < listed:
            listed -= 1
            found[trial] += room[int(place)]
            room[int(place)] = room[listed]


sample = Kernel(_sample, patience=50_000)  # steps: about 0.2 s


def _shuffle(deck: Integers, uniforms: Floats, rows: Integers) -> None:
    for draw in range(len(rows)):
        for i in range(uniforms.shape[1]):
            pick = i + int(uniforms[draw, i] * (len(deck) - i))
            deck[i], deck[pick] = deck[pick], deck[i]
            rows[draw, i] = deck[i]


shuffle = Kernel(_shuffle, patience=200_000)  # rows drawn: about 0.2 s


def first_of_shuffles(population: int, uniforms: Floats) -> Integers:
    """A sample for each row of `uniforms`: the start of a Fisher-Yates shuffle."""
    rows = np.empty(uniforms.shape, np.intp)
    shuffle(np.arange(population), uniforms, rows, work=rows.size)
    return rows
