from annotate.jobs.kinds import JobKind

JOB_KINDS = {
    "samples": JobKind("models_app.samples.load_samples"),
    "train": JobKind("models_app.runs.training.train"),
    "count": JobKind("models_app.counts.counting.split", queue="bulk"),
    "count_shard": JobKind("models_app.counts.counting.count_shard", queue="bulk"),
    "count_merge": JobKind("models_app.counts.counting.merge", queue="bulk"),
    "retrain": JobKind("models_app.assist.retraining.retrain"),
    "order_items": JobKind("models_app.assist.ordering.order_items"),
    "annotate": JobKind(
        "models_app.assist.annotating.annotate",
        queue="bulk",
        cleanup="models_app.assist.annotating.discard",
    ),
    "delete_annotation": JobKind(
        "models_app.assist.annotating.delete_annotation",
        queue="bulk",
        cleanup="models_app.assist.annotating.finish_deletion",
    ),
    "offer": JobKind("models_app.assist.offering.offer"),
}
