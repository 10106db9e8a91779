"""The tables of db-benchmark's join task."""

from dice import LEFT, RIGHT, label


def key_counts(n):
    return [max(n // 10**6, 10), max(n // 10**3, 10), n]


def db_table(dice, side, counts, value):
    rows = counts[-1]
    ids = {i + 1: dice.keys(side, count, rows) for i, count in enumerate(counts)}
    return (
        {f"id{i}": keys for i, keys in ids.items()}
        | {f"id{i + 3}": label(keys) for i, keys in ids.items()}
        | {value: dice.amounts(rows)}
    )


def x(n, dice):
    return db_table(dice, LEFT, key_counts(n), "v1")


def small(n, dice):
    return db_table(dice, RIGHT, key_counts(n)[:1], "v2")


def medium(n, dice):
    return db_table(dice, RIGHT, key_counts(n)[:2], "v2")


def big(n, dice):
    return db_table(dice, RIGHT, key_counts(n), "v2")


def tiny(n, dice):
    return {"id3": dice.choice(dice.keys(RIGHT, n, n), 1000), "weight": dice.amounts(1000)}
