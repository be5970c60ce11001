"""Accuracy over a study's runs."""

from models_app.models import Run
from nomint.evaluation.charts import Chart
from nomint.evaluation.experiment import BASELINE, BEST

MOST_RUNS = 200


def chart(last: Run) -> Chart | None:
    """Up to `last`, the runs that were evaluated as it was: others are not comparable."""
    runs = last.study.runs.finished().filter(evaluation=last.evaluation, number__lte=last.number)
    figures = {
        "Best: accuracy": f"metrics__{BEST}__accuracy",
        "Best: macro-F1": f"metrics__{BEST}__macro_f1",
        "Baseline accuracy": f"metrics__{BASELINE}__accuracy",
    }
    rows = list(runs.order_by("-number").values("number", *figures.values())[:MOST_RUNS])[::-1]
    if len(rows) < 2:
        return None
    return Chart(
        "Accuracy over runs",
        "Run",
        "Score",
        {name: [(row["number"], row[key]) for row in rows] for name, key in figures.items()},
        f"Evaluation: {last.get_evaluation_display().lower()}. The test items grow with the gold, "
        "so compare two runs to see whether a step is real.",
        guides=["Baseline accuracy"],
    )
