"""Scores a linear model after `make_model_ready` and after skrub's `tabular_pipeline`.

python -m tests.benchmarks.model_ready FILE:TARGET...

Both get the same rows and the same model. The score is ROC AUC for classes and R² for amounts, as
the mean over five splits of the kind that Workbench chooses; a split by time has only one.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import get_scorer
from skrub import tabular_pipeline

import workbench
from workbench.prepare.targets import has_classes

SEEDS = 5


def score(model, train, test, target, measure):
    model.fit(train.drop(columns=target), train[target])
    return get_scorer(measure)(model, test.drop(columns=target), test[target])


def both_scores(path, target):
    """Yield a pair of scores for each split, ours first."""
    project = workbench.open(path)
    # The rows as pandas would be given them: typed, with gaps as NaN.
    raw = project.to_pandas().set_axis(project.table.rows.ids)
    if has_classes(project.table[target]):
        model, measure = LogisticRegression(max_iter=5000), "roc_auc_ovr"
    else:
        model, measure = RidgeCV(np.logspace(-2, 4, 13)), "r2"
    proposed = project.readiness(target).obstacles
    first = [
        step for each in proposed if each.kind in ("unlabelled", "split") for step in each.steps
    ]
    *cleaning, split = first
    for seed in range(1 if split.method == "by_time" else SEEDS):
        project = workbench.open(path)
        for step in (*cleaning, split.changed(seed=seed)):
            project.apply(step)
        project.make_model_ready(target)
        train, test = project.parts()
        ids, is_test = project.table.rows.ids, project.to_pandas()["split"].eq("test").to_numpy()
        theirs = [
            raw.loc[ids[rows]].assign(**{target: part[target].to_numpy()})
            for rows, part in ((~is_test, train), (is_test, test))
        ]
        yield (
            score(model, train, test, target, measure),
            score(tabular_pipeline(model), *theirs, target, measure),
        )


def main(arguments):
    print(f"{'Workbench':>9} {'skrub':>7}")
    for argument in arguments:
        ours, theirs = pd.DataFrame(both_scores(*argument.rsplit(":", 1))).mean()
        print(f"{ours:9.3f} {theirs:7.3f}  {argument}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
