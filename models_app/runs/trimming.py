"""Free most of the disk that old automatic runs take. Their results and gold snapshots stay."""

from annotate.bulk import Commit
from annotate.models import Study
from annotate.studies.tally import locked
from models_app.models import Assistance, Run

KEPT_WHOLE = 10
# A repeat of the run makes the first two again, and a page draws any figure that it lacks.
BULKY_FOLDERS = ("models", "evidence", "figures")


def trim_automatic_runs(study: Study, commit: Commit) -> None:
    """All but the latest, the one chosen to serve, and those that have annotated a corpus."""
    automatic = study.runs.finished().filter(user=None, evaluation=Run.Evaluation.FIXED)
    with commit(), locked(study.pk):
        used = {
            Assistance.of(study).serving_run_id,
            *study.annotations.values_list("run", flat=True),
        }
        older = (
            automatic.filter(is_trimmed=False).only("key", "attempt", "study").order_by("-number")
        )
        runs = [run for run in older[KEPT_WHOLE:] if run.pk not in used]
        Run.objects.filter(pk__in=[run.pk for run in runs]).update(is_trimmed=True)
    for run in runs:
        for name in BULKY_FOLDERS:
            (run.folder / name).delete()
