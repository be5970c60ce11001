from annotate.jobs.kinds import JobKind

JOB_KINDS = {
    "train": JobKind("models_app.runs.training.train"),
}
