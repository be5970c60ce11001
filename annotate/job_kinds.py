from annotate.jobs.kinds import JobKind

JOB_KINDS = {
    "agreement": JobKind("annotate.agreement.figures.run_measurement"),
    "import_votes": JobKind(
        "annotate.agreement.importing.import_votes",
        queue="bulk",
        cleanup="annotate.agreement.removing.discard",
    ),
    "remove_votes": JobKind(
        "annotate.agreement.removing.remove_votes",
        queue="bulk",
        cleanup="annotate.agreement.removing.discard",
    ),
    "import": JobKind(
        "annotate.corpora.importing.import_corpus",
        queue="bulk",
        cleanup="annotate.corpora.importing.discard",
    ),
    "delete_corpus": JobKind("annotate.corpora.importing.delete_corpus", queue="bulk"),
    "draw": JobKind("annotate.studies.drawing.run_draw"),
    "refit": JobKind("annotate.studies.setup.refit_study", queue="bulk"),
    "round": JobKind("annotate.studies.rounds.fill_round"),
    "release": JobKind("annotate.releases.making.make_release", queue="bulk"),
}
