"""What every table is made from. A table is a function of N and the dice, named as its file is."""

import zlib

import numpy as np
import polars as pl

LEFT, RIGHT = "left", "right"


class Dice(np.random.Generator):
    """Random numbers that depend only on the seed and a name."""

    def __init__(self, seed, name):
        super().__init__(np.random.PCG64([seed, zlib.crc32(name.encode())]))
        self.seed = seed

    def shared(self, name):
        """Dice that roll the same in every table that asks for them."""
        return Dice(self.seed, name)

    def keys(self, side, distinct, rows):
        """Shuffled keys that cover `distinct` values, 90% of which the other side has too."""
        common = distinct * 9 // 10
        pool = self.shared(f"keys {distinct}").permutation(2 * distinct - common) + 1
        own = pool[:distinct] if side == LEFT else np.concatenate([pool[:common], pool[distinct:]])
        return self.permutation(np.concatenate([own, self.choice(own, rows - distinct)]))

    def amounts(self, rows):
        return self.uniform(0, 100, rows).round(6)

    def with_gaps(self, values):
        """The values with 30% of them missing."""
        return pl.Series(values).scatter(np.flatnonzero(self.random(len(values)) < 0.3), None)


def label(numbers, prefix="id"):
    return prefix + pl.Series(numbers).cast(pl.String)


def words(dice, count, shortest, longest):
    syllables = np.array([c + v for c in "bcdfghjklmnprstvwz" for v in "aeiou"])
    return ["".join(dice.choice(syllables, size)) for size in dice.integers(shortest, longest + 1, count)]
