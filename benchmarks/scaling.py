"""Every public function at its usual size and at ten times that. Time should grow about tenfold."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import targeting_lib as tl

from .lasso import synthetic_trial
from .timing import seconds, settle

Cases = dict[str, Any]  # a name, and a function to time


def targeting(times: int, folder: Path) -> Cases:
    N, k = 30_000 * times, 1_000 * times
    table = tl.synthetic_cohort(N, agreement=0.6, rng=1)
    table = table.assign(area=np.arange(N) % (20 * times), id=[f"{i:08}" for i in range(N)])
    make = partial(tl.Population, table, outcome="hazard", scores=["model", "rival"], unit="id")
    pop, y = make(), table.set_index("id")["hazard"]
    both: tuple[Any, ...] = (pop, "model", "rival", k)
    draw = partial(tl.plan_survey, *both, strata="area", bands=[k // 2], covariates=["risk"], rng=0)
    plan, trial = draw(), tl.assign_treatment(*both, rng=0)
    first = y[pop.top("model", k // 2)]
    second = y[pop.top("rival", k)].drop(first.index, errors="ignore")[: k // 2]
    tl.save_plan(plan, folder / "plan.json", overwrite=True)
    table.to_csv(folder / "table.csv", index=False)
    table[: N // 10].to_excel(folder / "table.xlsx", index=False)
    table.to_stata(folder / "table.dta", write_index=False)
    return {
        "synthetic_cohort": partial(tl.synthetic_cohort, N),
        "shaped_cohort": partial(tl.shaped_cohort, "peaked", N),
        "Population, precision_curve": lambda: make().precision_curve(),
        "m_distribution": lambda: tl.m_distribution(N, k).pmf(k),
        "inclusion_probabilities": partial(tl.inclusion_probabilities, N, k),
        "expected_rct_estimate, every k": partial(
            tl.expected_rct_estimate, pop, "model", "rival", range(2, k, 2)
        ),
        "simulate_rct": partial(tl.simulate_rct, *both),
        "survey_distribution": partial(tl.survey_distribution, *both),
        "compare_designs": partial(tl.compare_designs, *both),
        "plan_survey": draw,
        "plan.estimate": partial(plan.estimate, y[plan.sample.index]),
        "survey_interval": partial(tl.survey_interval, np.arange(k // 2), 3, size=k, visits=k // 2),
        "survey_power": partial(tl.survey_power, (0.3, 0.28), k),
        "detectable_delta": partial(tl.detectable_delta, 0.3, k),
        "budget_for_power": partial(tl.budget_for_power, (0.3, 0.28), k),
        "repair_rct": partial(tl.repair_rct, *both, first_outcomes=first, second_outcomes=second),
        "assign_treatment": partial(tl.assign_treatment, *both),
        "benefit_gap": partial(tl.benefit_gap, trial, "model", "rival", outcome="hazard"),
        "save_plan": partial(tl.save_plan, plan, folder / "plan.json", overwrite=True),
        "load_plan": partial(tl.load_plan, folder / "plan.json"),
        "export_visits": partial(tl.export_visits, plan, folder / "v.xlsx", overwrite=True),
    } | {
        f"read_table, {kind}": partial(tl.read_table, folder / f"table.{kind}", quiet=True)
        for kind in ("csv", "xlsx", "dta")
    }


def adjustment(times: int) -> Cases:
    n = 2_000 * times
    (data, names), rows = synthetic_trial(n, 29), np.arange(n)
    data = data.assign(
        d=rows // 4 % 2,
        cluster=rows // 4,
        big=rows // 4 % 20,
        pair=rows // 8 * 4 + rows % 4,
        block=rows // 16,
        crossing=rows % 51,
        level=pd.Categorical(rows % 101),
        levels=pd.Categorical(rows % (50 * times + 1)),
        event=data["x1"] > 0,
        time=np.exp(data["y"] / 2),
    )
    wide, many = synthetic_trial(200, 100 * times)
    trial: dict[str, Any] = {"outcome": "y", "treatment": "d"}
    few: Any
    every: Any
    few, every = dict(trial, controls=names[:5]), dict(trial, controls=names)
    lasso = partial(tl.post_double_lasso, data, **every)
    panel = tl.datasets.panel("panel_dutch")
    return {
        "difference_in_means": partial(tl.difference_in_means, data, **trial),
        "change_score": partial(tl.change_score, data, **trial, pretest="x0"),
        "lin": partial(tl.lin, data, **every),
        "ancova": partial(tl.ancova, data, **every),
        "ancova, pairs": partial(tl.ancova, data, **few, blocks="pair"),
        "ancova, small clusters": partial(tl.ancova, data, **few, clusters="cluster"),
        "ancova, 20 large clusters": partial(tl.ancova, data, **few, clusters="big"),
        "ancova, clusters in blocks": partial(
            tl.ancova, data, **few, blocks="block", clusters="cluster"
        ),
        "ancova, clusters across 51 blocks": partial(
            tl.ancova, data, **few, blocks="crossing", clusters="big"
        ),
        "ancova, 101 categories": partial(tl.ancova, data, **trial, controls="level"),
        "ancova, categories grow too": partial(tl.ancova, data, **trial, controls="levels"),
        "post_double_lasso": lasso,
        "post_double_lasso, categories grow too": partial(lasso, controls="levels"),
        "post_double_lasso, clusters in blocks": partial(lasso, blocks="block", clusters="cluster"),
        "post_double_lasso, cv": partial(lasso, penalty="cv", rng=0),
        "post_double_lasso, wide": partial(tl.post_double_lasso, wide, **trial, controls=many),
        "post_double_lasso, wide, cv1se": partial(
            tl.post_double_lasso, wide, **trial, controls=many, penalty="cv1se", rng=0
        ),
        "lasso_path": partial(tl.lasso_path, data, outcome="y", controls=names),
        "lasso_select": partial(tl.lasso_select, data, outcome="y", controls=names),
        "compare_estimators": partial(tl.compare_estimators, data, **every),
        "double_ml": partial(tl.double_ml, data, **every, rng=0),
        "marginal_effect": partial(
            tl.marginal_effect, data, outcome="event", treatment="d", controls=names[2:]
        ),
        "kaplan_meier": partial(tl.kaplan_meier, data, time="time", event="event"),
        "rmst_difference": partial(
            tl.rmst_difference,
            data,
            time="time",
            event="event",
            treatment="d",
            horizon=2,
            controls=names,
        ),
        "trial_power": partial(tl.trial_power, 0.1, n, r_squared=0.5, cluster_size=10, icc=0.1),
        "trial_size": partial(tl.trial_size, 0.2 / times**0.5, r_squared=0.5),
        "randomize": partial(tl.randomize, data, blocks="block", clusters="cluster", rng=0),
        "balance_table": partial(
            tl.balance_table, data, treatment="d", controls=names, blocks="block"
        ),
        "attrition": partial(tl.attrition, data.assign(y=data["y"].mask(data["x0"] > 1)), **trial),
        "effects_table": partial(
            tl.effects_table, data, outcomes=names[5:10], treatment="d", controls=names[:5]
        ),
        "run_study": partial(tl.run_study, **panel, sizes=[200], reps=1000 * times, progress=False),
    }


def main() -> None:
    times = []
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            cases = targeting(scale, Path(folder)) | adjustment(scale)
            for name in ("run_study", "double_ml", "post_double_lasso, clusters in blocks"):
                settle(cases[name])
            times.append({name: 1e3 * seconds(work, 1) for name, work in cases.items()})
    table = pd.DataFrame(times, index=["usual, ms", "tenfold, ms"]).T
    table["growth"] = table["tenfold, ms"] / table["usual, ms"]
    print(table.round(1).to_string())


if __name__ == "__main__":
    main()
