"""Labels of arms, blocks, clusters, strata, folds and categories, all compared one way."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .arguments import Floats, Integers, as_list, listing
from .columns import YES_NO, as_strings, column, is_binary, refuse_missing

type Columns = str | Sequence[str]  # one name, or several
MISSING = -1  # the code of a row with no label, as in pandas.factorize
OTHER_ARM = -1.0  # a row in neither of the two arms compared
WHOLE_NUMBER = re.compile(r"(?:\+|(-))?0*(\d+)(?:\.0+)?")
MIDNIGHT = " 00:00:00"


class Labels(NamedTuple):
    """Each row's label as a number from 0, the name of each number, and any merged spellings."""

    codes: Integers
    names: pd.Index
    notes: list[str]


def label_key(label: Any) -> str:
    """A label as it is meant: "North" and " north" agree, as do 2, 2.0 and "02".

    Decimals stay as written, because section 1.10 is not section 1.1.
    """
    text = " ".join(unicodedata.normalize("NFC", str(label)).casefold().split())
    if text in YES_NO:  # read_table turns these into 1 and 0
        return str(int(YES_NO[text]))
    whole = WHOLE_NUMBER.fullmatch(text)
    return (whole[1] or "") + whole[2] if whole else text


def labels_of(values: pd.Series) -> Labels:
    """Number one column's labels in sorted order. A blank gets the code `MISSING`."""
    if values.dtype.kind != "O":
        codes, names = pd.factorize(values, sort=True)
        return Labels(codes, names, [])
    in_given_order = isinstance(values.dtype, pd.CategoricalDtype)
    codes, spellings = pd.factorize(values if in_given_order else as_strings(values), sort=True)
    keys = pd.Series([label_key(spelling) or None for spelling in spellings], dtype=object)
    merged = pd.factorize(keys)[0]
    written = pd.Series(spellings.astype("str")).str.strip()[merged != MISSING]
    names = written.groupby(merged[merged != MISSING]).first()
    notes = []
    if others := sorted(set(written) - set(names)):
        notes.append(f"{values.name!r}: {listing(others)} read as another spelling of a label.")
    return Labels(np.append(merged, MISSING)[codes], pd.Index(names), notes)


def read_labels(data: pd.DataFrame, names: Columns, role: str, rows: Any) -> Labels:
    """Number the labels in some rows; none may be missing.

    Several columns name one group together, such as classroom 1 of school A.
    """
    parts = []
    for name in as_list(names):
        values = column(data, name, role).iloc[rows]
        parts.append(labels_of(values))
        refuse_missing(values, parts[-1].codes == MISSING, role)
    if not parts:
        raise ValueError(f"{role} is empty. Name a column, or leave {role}= out.")
    if len(parts) == 1 or not len(parts[0].codes):  # no rows have no combinations
        return parts[0]
    combinations = pd.MultiIndex.from_arrays([part.codes for part in parts])
    codes, found = combinations.factorize(sort=True)
    columns = [part.names[found.get_level_values(at)] for at, part in enumerate(parts)]
    joined = [" / ".join(map(str, labels)) for labels in zip(*columns, strict=True)]
    return Labels(codes, pd.Index(joined), [note for part in parts for note in part.notes])


def arms(values: pd.Series, treated: Any, versus: Any) -> Floats:
    """1 for treated, 0 for the comparison arm, `OTHER_ARM` for the rest, NaN if missing.

    Which arm is the treated one is never guessed.
    """
    if treated is None and versus is None and values.dtype.kind in "biuf":
        d = values.to_numpy(dtype=float)
        if is_binary(d[~np.isnan(d)]):
            return d
    codes, names, _ = labels_of(values)
    keys = [label_key(name) for name in names]
    found = f"treatment {values.name!r} has the values {listing(names)}."
    if treated is None and (versus is not None or not set(keys) <= {"0", "1"}):
        raise ValueError(
            f"{found} Name the treated arm with treated= (and the other with versus=)."
        )
    side = dict.fromkeys(keys, 0.0 if versus is None else OTHER_ARM)
    if treated is None:
        side["1"] = 1.0
    for argument, wanted, arm in (("treated", treated, 1.0), ("versus", versus, 0.0)):
        for value in as_list(wanted):
            if label_key(value) not in keys:
                raise ValueError(f"{argument}={value!r} was not found: {found}")
            if arm == 0 and side[label_key(value)] == 1:
                raise ValueError(f"{value!r} is in both treated= and versus=.")
            side[label_key(value)] = arm
    if versus is None and list(side.values()).count(0) > 1:
        raise ValueError(f"{found} Name the comparison arm with versus=; a list pools several.")
    return np.array([*(side[key] for key in keys), np.nan])[codes]


def identifiers(data: pd.DataFrame, unit: str | None) -> pd.Index:
    """Return one distinct identifier for each row: column `unit`, or else the index."""
    given = data.index if unit is None else pd.Index(column(data, unit, "unit"))
    source = "The table's index" if unit is None else f"unit {unit!r}"
    levels = [given.get_level_values(level) for level in range(given.nlevels)]
    missing = np.any([level.isna() for level in levels], axis=0)
    if missing.any():
        raise ValueError(f"{source} is missing in {missing.sum():,} rows. Fill them in.")
    units = given.to_flat_index()
    _refuse_rounded(units, source)
    # Only in a column of mixed types can two values, such as 7 and "7", be spelled alike.
    spelled = as_text(units) if _may_be_mixed(units) else units
    if not spelled.is_unique:
        raise ValueError(
            f"{source} repeats {listing(spelled[spelled.duplicated()].unique())}. Each unit needs "
            "one row: drop the repeats, or name a column of distinct identifiers with unit=."
        )
    return units.rename(units.name or "unit")


def as_text(units: pd.Index) -> pd.Index:
    """Spell identifiers one way, so that 7, 7.0 and "7" are the same unit."""
    if units.dtype.kind in "iu" or isinstance(units.dtype, pd.StringDtype):
        return units.astype(str).where(units.notna(), "")
    return pd.Index([spell(value) for value in units], dtype="str", name=units.name)


def spell(value: Any) -> str:
    """One value as a person would write it: 7.0 as 7, a day without its midnight, a gap as ""."""
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return str(value).removesuffix(MIDNIGHT) if isinstance(value, datetime) else str(value)


def _may_be_mixed(units: pd.Index) -> bool:
    return units.dtype == object or isinstance(units.dtype, pd.CategoricalDtype)


def _refuse_rounded(units: pd.Index, source: str) -> None:
    """Where neighbouring floats are over 1 apart, an identifier has lost its last digits."""
    if units.dtype.kind == "f":
        floats = units.dropna().to_numpy()
    elif _may_be_mixed(units):
        floats = np.array([unit for unit in units.dropna() if isinstance(unit, float)])
    else:
        return
    rounded = np.abs(floats) >= 2.0 ** (np.finfo(floats.dtype).nmant + 1)
    if rounded.any():
        raise ValueError(
            f"{source} has {listing(floats[rounded], 3)}, too large for a float to hold every "
            "digit. Read the identifiers as text, with read_table's text=."
        )
