from annotate.jobs.kinds import JobKind

JOB_KINDS = {
    "samples": JobKind("models_app.samples.load_samples"),
    "train": JobKind("models_app.runs.training.train"),
    "count": JobKind("models_app.counts.counting.split", queue="bulk"),
    "count_shard": JobKind("models_app.counts.counting.count_shard", queue="bulk"),
    "count_merge": JobKind("models_app.counts.counting.merge", queue="bulk"),
}
