"""An explorer as HTML that needs no kernel. The book's ``explorer.js`` brings it to life."""

import json
from html import escape
from itertools import product
from math import isfinite
from typing import Any

import pandas as pd

from .controls import Control, Redraw, Repeats, Slider, Steps
from .drawing import Drawing, caption_html, description

MAX_BYTES = 1_000_000  # so that a page stays quick to load
FINE = 10  # with more stops than this, a thumb cannot pick one, so a slider gets buttons too


def to_html(explorer: Drawing) -> str:
    """Evaluate the explorer at every setting, and return its controls and data as a figure."""
    # A column that no control changes is stored once: frames point into a shared pool.
    pool: dict[str, int] = {}
    layouts: dict[str, list[str]] = {}
    frames, size = [], 0
    for positions in product(*(range(len(c.values)) for c in explorer.controls.values())):
        tables, readout = explorer.frame(positions)
        pointers = {}
        for name, table in tables.items():
            columns = [str(column) for column in table.columns]
            if layouts.setdefault(name, columns) != columns:
                raise ValueError(f"Table {name!r} must have the same columns at every setting.")
            encoded = [_encode(values) for _, values in table.items()]
            size += sum(len(text) for text in set(encoded) if text not in pool)
            pointers[name] = [pool.setdefault(text, len(pool)) for text in encoded]
        frames.append([pointers, readout])
        if size > MAX_BYTES:
            raise ValueError(
                f"This explorer's data passes the limit of {MAX_BYTES:,} bytes. "
                "Use fewer settings or fewer rows."
            )
    payload = {
        "specs": explorer.specs(),
        "texts": [control.texts for control in explorer.controls.values()],
        "layouts": layouts,
        "pool": [json.loads(text) for text in pool],
        "frames": frames,
    }
    data = json.dumps(payload, separators=(",", ":")).replace("<", "\\u003c")
    controls = "".join(_control(control) for control in explorer.controls.values())
    return (
        f'<figure class="tl-figure{" tl-scene" if explorer.is_scene else ""}">'
        + (f'<div class="tl-controls">{controls}</div>' if controls else "")
        + f'<div class="tl-panels" role="img" aria-label="{escape(description(explorer.caption))}">'
        + "</div>"
        + ('<p class="tl-readout" aria-live="polite"></p>' if frames[0][1] else "")
        + f'<script type="application/json">{data}</script>'
        + f"<figcaption>{caption_html(explorer.caption)}</figcaption></figure>"
    )


def _encode(values: pd.Series) -> str:
    """A column as JSON, rounded far below one pixel."""
    items: list[Any]
    if values.dtype.kind == "f":
        floats = values.to_numpy(dtype=float).tolist()
        items = [float(f"{v:.5g}") if isfinite(v) else None for v in floats]
        items = [int(v) if v is not None and v.is_integer() else v for v in items]
    else:
        pairs = zip(values.tolist(), pd.isna(values.array).tolist(), strict=True)
        items = [None if is_missing else value for value, is_missing in pairs]
    return json.dumps(items, separators=(",", ":"), default=str)


def _control(control: Control) -> str:
    """Every control has one field that holds its position. Buttons only move that field."""
    label, last = escape(control.label), len(control.values) - 1
    held = f'data-kind="{control.kind}" data-telling="{control.telling}" autocomplete="off"'
    hidden = f'<input type="hidden" value="{control.start}" {held}>'
    if isinstance(control, Steps):
        buttons = [_button(text, f'data-step="{at}"') for at, text in enumerate(control.texts)]
        group = 'class="tl-steps" role="group" aria-label="Steps"'
        return f"<div {group}>{hidden}{''.join(buttons)}</div>"
    if isinstance(control, Repeats):
        again = _button(control.label, f'class="main" data-again="{control.replay_from}"')
        return (
            f'<div class="tl-buttons">{hidden}{again}{_button(control.every, "data-every")}</div>'
        )
    if isinstance(control, Redraw):
        return f'<div class="tl-buttons">{hidden}{_button(control.label, "data-redraw")}</div>'
    if isinstance(control, Slider):
        field = (
            f'<input type="range" max="{last}" value="{control.start}" aria-label="{label}" {held}>'
        )
        if last >= FINE:
            less = _button("−", f'data-nudge="-1" aria-label="{label}: one less"')
            field = less + field + _button("+", f'data-nudge="1" aria-label="{label}: one more"')
        field = f'<span class="tl-track">{field}</span>'
        field += '<span class="tl-value" aria-hidden="true"></span>'
    else:
        options = "".join(
            f'<option value="{at}"{" selected" * (at == control.start)}>{escape(text)}</option>'
            for at, text in enumerate(control.texts)
        )
        field = f'<select aria-label="{label}" {held}>{options}</select>'
    return f'<div class="tl-control"><span class="tl-name">{label}</span>{field}</div>'


def _button(text: str, attributes: str) -> str:
    return f'<button type="button" {attributes}>{escape(text)}</button>'
