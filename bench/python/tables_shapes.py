"""N orders and a customer for every two, under keys of many shapes; and tables for the other commands."""

import numpy as np
import polars as pl

from dice import LEFT, RIGHT, label, words


def orders(n, dice, spell=lambda keys: {"key": keys}):
    return spell(dice.keys(LEFT, n // 2, n)) | {
        "ticket": np.arange(n),
        "item": label(dice.integers(0, 5000, n), "item"),
        "amount": dice.amounts(n),
    }


def customers(n, dice, spell=lambda keys: {"key": keys}):
    rows = n // 2
    return spell(dice.keys(RIGHT, rows, rows)) | {
        "name": label(dice.integers(0, 10**9, rows), "name"),
        "credit": dice.amounts(rows),
    }


def as_many_customers(n, dice):
    return customers(2 * n, dice)


def sparse(n, dice):
    spread = dice.shared("sparse").integers(-(2**63), 2**63, n)
    return lambda keys: {"key": spread[keys]}


def uuids(n, dice):
    digits = np.frombuffer(b"0123456789abcdef", np.uint8)
    characters = digits[dice.shared("uuid").integers(0, 16, (n, 36), np.uint8)]
    characters[:, [8, 13, 18, 23]] = ord("-")
    spelled = pl.Series(characters.view("S36").ravel()).cast(pl.String)
    return lambda keys: {"key": spelled.gather(keys)}


def compound(n, dice):
    return lambda keys: {"store": keys % 50, "day": keys // 50 % 365, "sku": label(keys // (50 * 365), "sku")}


def gappy(n, dice):
    return lambda keys: {"key": dice.with_gaps(keys)}


def respelled(table, spelling):
    return lambda n, dice: table(n, dice, spelling(n, dice))


sparse_left, sparse_right = respelled(orders, sparse), respelled(customers, sparse)
uuid_left, uuid_right = respelled(orders, uuids), respelled(customers, uuids)
compound_left, compound_right = respelled(orders, compound), respelled(customers, compound)
missing_left, missing_right = respelled(orders, gappy), respelled(customers, gappy)


def keys_by_rank(n, dice):
    return dice.shared("zipf").permutation(n // 10)


def zipf_left(n, dice):
    """A key's share of the rows is inversely proportional to its rank."""
    keys = keys_by_rank(n, dice)
    weights = 1 / np.arange(1, len(keys) + 1)
    return orders(n, dice) | {"key": dice.choice(keys, n, p=weights / weights.sum())}


def zipf_right(n, dice):
    """The same keys are hot, but on a flatter curve: two steep ones would make the result quadratic."""
    keys = keys_by_rank(n, dice)
    copies = np.ceil(6 / np.arange(1, len(keys) + 1) ** 0.15).astype(int)
    repeated = dice.permutation(np.repeat(keys, copies))
    return customers(2 * len(repeated), dice) | {"key": repeated}


def text_columns(dice, prefix, columns, rows):
    """Of every hundred cells, five hold a comma, one a quote and one a line break."""
    forms = ["{}, {}"] * 5 + ['{} "{}"', "{}\n{}"] + ["{} {}"] * 93
    pairs = zip(words(dice, 5000, 1, 3), words(dice, 5000, 1, 3))
    phrases = pl.Series([forms[i % 100].format(*pair) for i, pair in enumerate(pairs)])
    return {f"{prefix}{i}": phrases.gather(dice.integers(0, len(phrases), rows)) for i in range(1, columns)}


def wide_left(n, dice):
    return {"key": label(dice.keys(LEFT, n // 10, n))} | text_columns(dice, "a", 100, n)


def wide_right(n, dice):
    return {"key": label(dice.keys(RIGHT, n // 10, n // 10))} | text_columns(dice, "b", 10, n // 10)


def corrections(n, dice):
    rows = n // 2
    return {"key": dice.keys(RIGHT, rows, rows), "amount": dice.with_gaps(dice.amounts(rows))}


def visits(n, dice, side):
    visit = dice.keys(side, n * 3 // 4, n)
    return {"visitor": visit // 7, "page": label(visit % 1009, "/page/"), "seconds": visit % 7}


def visits_left(n, dice):
    return visits(n, dice, LEFT)


def visits_right(n, dice):
    return visits(n, dice, RIGHT)
