"""This app's Celery tasks."""

from annotate.corpora.importing import delete_corpus, import_corpus
from annotate.corpora.importing import discard as discard_corpus
from annotate.corpora.parsers import install
from annotate.corpora.parsing import find_part, parse_part
from annotate.jobs.kinds import CLEANUP
from annotate.jobs.running import clean_up
from annotate.jobs.task import job_task
from annotate.measuring.figures import run_measurement
from annotate.metadata.storing import read_metadata
from annotate.model_judges.asking import ask_language_model
from annotate.releases.making import make_release
from annotate.studies.drawing import run_draw
from annotate.studies.rounds import fill_round, remove_round
from annotate.studies.setup import refit_study
from annotate.studies.undoing import delete_study, discard_draw, take_back
from annotate.votes.importing import import_votes
from annotate.votes.model_tables import discard as discard_model_labels
from annotate.votes.model_tables import import_model_labels
from annotate.votes.removing import discard as discard_votes
from annotate.votes.removing import remove_votes

job_task(import_corpus, "import", queue="bulk", cleanup=discard_corpus)
job_task(install, "install_parser", queue="bulk")
job_task(parse_part, "parse", queue="bulk")
job_task(find_part, "find", queue="bulk")
job_task(delete_corpus, "delete_corpus", queue="bulk")
job_task(read_metadata, "read_metadata", queue="bulk")
job_task(run_draw, "draw", cleanup=discard_draw)
job_task(take_back, "take_back")
job_task(delete_study, "delete_study", queue="bulk")
job_task(refit_study, "refit", queue="bulk")
job_task(fill_round, "round")
job_task(remove_round, "remove_round")
job_task(import_votes, "import_votes", queue="bulk", cleanup=discard_votes)
job_task(remove_votes, "remove_votes", queue="bulk", cleanup=discard_votes)
job_task(import_model_labels, "import_model_labels", queue="bulk", cleanup=discard_model_labels)
job_task(ask_language_model, "ask_language_model", queue="bulk")
job_task(run_measurement, "agreement")
job_task(make_release, "release", queue="bulk")
job_task(clean_up, CLEANUP)
