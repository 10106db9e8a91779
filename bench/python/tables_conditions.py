"""Tables for conditions. Coordinates spread with N, so that matches per row stay level."""

import numpy as np
import polars as pl

from dice import LEFT, RIGHT, label, words


def readings(n, dice):
    return {"reading": np.arange(n), "t": dice.integers(0, 100 * n, n), "level": dice.amounts(n)}


def periods(n, dice):
    rows = n // 20
    lo = dice.integers(0, 100 * n, rows)
    return {"period": label(np.arange(rows), "p"), "lo": lo, "hi": lo + dice.integers(1, 4000, rows)}


def intervals(n, dice, side, key_count):
    lo = dice.integers(0, 100 * n // key_count, n)
    key = {"key": dice.integers(0, key_count, n)} if key_count > 1 else {}
    return key | {side: label(np.arange(n), side), f"{side}_lo": lo, f"{side}_hi": lo + dice.integers(1, 100, n)}


def spans_left(n, dice):
    return intervals(n, dice, "a", 1)


def spans_right(n, dice):
    return intervals(n, dice, "b", 1)


def keyed_spans_left(n, dice):
    return intervals(n, dice, "a", 100)


def keyed_spans_right(n, dice):
    return intervals(n, dice, "b", 100)


def rentals(n, dice, side):
    """Cost follows time closely, so few pairs are both longer and cheaper."""
    time = dice.integers(0, 100 * n, n)
    return {side: np.arange(n), f"{side}_time": time, f"{side}_cost": 3 * time + dice.integers(0, 1800, n)}


def east(n, dice):
    return rentals(n, dice, "east")


def west(n, dice):
    return rentals(n, dice, "west")


def people(n, dice, side):
    """Half the people who share an address with the other side share the phone too."""
    person = dice.keys(side, n, n)
    phone = np.where(dice.random(n) < 0.7, person, dice.integers(0, 2 * n, n))
    return {
        f"{side}_id": np.arange(n),
        f"{side}_email": label(person, "user") + "@example.com",
        f"{side}_phone": 2_000_000_000 + 37 * phone,
    }


def people_left(n, dice):
    return people(n, dice, LEFT)


def people_right(n, dice):
    return people(n, dice, RIGHT)


def ticks(n, dice, time, value):
    """Times are distinct, since engines break ties differently."""
    times = 1_700_000_000_000 + np.cumsum(dice.integers(1, 20, n))
    return {"symbol": label(dice.integers(0, 500, n), "S"), time: times, value: dice.amounts(n)}


def trades(n, dice):
    return ticks(n, dice, "traded", "price")


def quotes(n, dice):
    return ticks(n, dice, "quoted", "bid")


def shuffled(table):
    return lambda n, dice: pl.DataFrame(table(n, dice))[dice.permutation(n)]


shuffled_trades, shuffled_quotes = shuffled(trades), shuffled(quotes)


def full_names(n, dice):
    dice = dice.shared("names")
    given, family = words(dice, 500, 2, 3), words(dice, n, 2, 4)
    return [f"{dice.choice(given)} {name}".title() for name in family]


def names(n, dice):
    return {"entry": np.arange(n), "name": full_names(n, dice)}


def misspelled(n, dice):
    """Each name with up to three letters replaced, dropped or added."""

    def mistype(name):
        for _ in range(dice.integers(0, 4)):
            at, letter = dice.integers(0, len(name)), chr(dice.integers(ord("a"), ord("z") + 1))
            name = name[:at] + (letter, "", letter + name[at])[dice.integers(0, 3)] + name[at + 1 :]
        return name

    return {"line": np.arange(n), "typed": [mistype(str(name)) for name in dice.permutation(full_names(n, dice))]}
