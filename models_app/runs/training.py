"""The job behind a run. It computes all that the pages show, so that they only read."""

from django.utils import timezone

from annotate.jobs.running import Attempt
from annotate.models import Study
from models_app.models import FOLLOW_UPS, Run
from models_app.progress import showing_encoder
from models_app.runs import encoding
from models_app.runs.experiments import experiment_of
from models_app.runs.follow_ups import cancel_overtaken, spawn_follow_ups
from models_app.runs.gold import Gold, gold_of, missing_gold, present_gold
from models_app.runs.parts import drawn, history_chart, store_parts
from models_app.runs.predictions import store_predictions
from models_app.runs.record import record_of
from models_app.runs.saved_models import store_models, trim_automatic_runs
from nomint.context.loading import allowing_encoders
from nomint.errors import InputError
from nomint.evaluation import charts, tables
from nomint.evaluation.experiment import BEST, Experiment, Progress
from nomint.evaluation.slices import slice_tables
from nomint.remembering import unchanged
from nomint.report import Curves, Table

# Only these are saved, since the run that it repeats may have been deleted meanwhile.
RESULT_FIELDS = (
    *("finished", "attempt", "lexicons", "gold_checksum", "train_items", "test_items"),
    *("metrics", "record", "parts", "follow_ups"),
)


def train(attempt: Attempt, is_encoded: bool = False, encoders: bool = True) -> str | None:
    run = Run.objects.filter(job=attempt.job).first()
    if run is None:
        raise InputError("This run has been deleted")
    if not run.finished:
        encoding.gather_vectors(attempt)
        attempt.progress(0, "Reading the gold labels")
        gold = _choose_inputs(run)
        listening = showing_encoder if is_encoded else encoding.stopping_at_much_to_encode
        try:
            with listening(attempt), allowing_encoders(encoders), unchanged(gold.examples):
                _store_results(run, gold, attempt)
        except encoding.MuchToEncode:
            encoding.spawn_encoding(attempt, run, gold)
            return None
    run.home.delete(keep=run.folder.path)
    trim_automatic_runs(run.study, attempt.commit)
    cancel_overtaken(run)
    if chart := history_chart(run):
        drawn(run.folder, chart, "svg")
    spawn_follow_ups(attempt, run)
    return run.get_absolute_url()


def _store_results(run: Run, gold: Gold, attempt: Attempt) -> None:
    run.attempt = attempt.job.token
    try:
        _compute(run, gold, attempt)
        with attempt.commit():
            run.finished = timezone.now()
            run.save(update_fields=RESULT_FIELDS)
    except BaseException:
        # A signal can arrive just after the commit.
        if not Run.objects.filter(attempt=run.attempt).exists():
            run.folder.delete()
        raise


def _compute(run: Run, gold: Gold, attempt: Attempt) -> None:
    def stage(start: float, end: float) -> Progress:
        return lambda share, message: attempt.progress(start + share * (end - start), message)

    experiment = experiment_of(run, gold, stage(0.1, 0.75))
    store_predictions(run, gold, experiment, stage(0.75, 0.9))

    attempt.progress(0.9, "Making the tables and figures")
    parts = _report_parts(experiment)
    store_parts(run, run.folder, parts)
    store_models(run, experiment)
    run.folder.write_json("gold", gold.as_json())
    run.parts, run.follow_ups = list(parts), dict.fromkeys(FOLLOW_UPS, "")
    run.gold_checksum = gold.checksum()
    run.train_items, run.test_items = len(experiment.train), len(experiment.test)
    run.metrics = {name: tables.summary(experiment, name) for name in experiment.predicted}
    run.record = record_of(run, gold, experiment)


def _choose_inputs(run: Run) -> Gold:
    if run.repeats:
        run.lexicons = run.repeats.lexicons
        return gold_of(run.repeats)
    if run.repeats_number:
        raise InputError(f"Run {run.repeats_number} has been deleted, so it cannot be repeated")
    if missing := missing_gold(run.study, run.evaluation, run.level):
        raise InputError(missing)
    run.lexicons = run.study.corpus_with_lexicons()
    gold = present_gold(run.study, run.evaluation, run.level)
    if not Study.objects.filter(pk=run.study_id, task_name=run.task_name).exists():
        raise InputError("The labels have changed since this run was asked for. Train again")
    return gold


def _report_parts(experiment: Experiment) -> dict[str, Table | Curves]:
    parts: dict[str, Table | Curves] = {
        "models": tables.models_table(experiment),
        "pairs": tables.pairs_table(experiment),
        "calibration": charts.calibration_chart(experiment, BEST),
        "coverage": charts.coverage_chart(experiment, BEST),
    }
    for number, part in enumerate(experiment.paper_results(), 1):
        parts[f"paper-{number}"] = part
    for number, table in enumerate(slice_tables(experiment), 1):
        parts[f"slice-{number}"] = table
    for name, model in experiment.models.items():
        if hasattr(model, "rule_texts"):
            parts[f"rules-{name}"] = tables.rules_table(experiment, name)
    return parts
