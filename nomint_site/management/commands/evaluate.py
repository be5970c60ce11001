from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nomint.errors import InputError
from nomint.examples import Example
from nomint.task import Resources, Task
from nomint.tasks import TASKS, task_for
from nomint_site.management.base import (
    NomintCommand,
    add_encoder_option,
    add_encoding_option,
    check_output,
    check_task_language,
)

if TYPE_CHECKING:
    from nomint.evaluation.experiment import Experiment

INPUTS = ("train", "test", "scheme", "counts", "nouns", "verbs")


class Command(NomintCommand):
    help = "Train a task's models from nothing and score them. Without --test, cross-validate."
    parses_text = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("task", choices=[*TASKS, Task.name], help="“own” is for any other scheme")
        add("--language", metavar="CODE", help="of your own scheme, such as en or ca")
        add("--scheme", type=Path, help="your own scheme's file (default: the table's labels)")
        add("--train", type=Path, required=True, help="a labelled table or corpus")
        split = parser.add_mutually_exclusive_group()
        split.add_argument("--test", type=Path, help="a labelled table or corpus to score on")
        split.add_argument(
            "--unseen", action="store_true", help="use folds that share no head lemma or verb"
        )
        add("--folds", type=int, default=5, help="folds to cross-validate over (default: 5)")
        add("--counts", type=Path, help="verb-argument counts (default: the bundled table)")
        add("--nouns", type=Path, help="a noun lexicon: AnCora-Nom, NOMLEX or a table")
        add("--verbs", type=Path, help="a verb lexicon: AnCora-Verb")
        add("--models", type=lambda names: names.split(","), default=[], help="such as best,ripper")
        add("--set", action="append", default=[], metavar="NAME=VALUE", help="change a setting")
        add("--seed", type=int, default=0, help="of the folds and the models (default: 0)")
        add_encoder_option(parser)
        add("--paper", action="store_true", help="add the paper's tables")
        add(
            "--save",
            type=Path,
            metavar="MODEL",
            help="keep best, trained on all of --train, in this file. Without best among --models, "
            "it keeps the one that is named",
        )
        add("--json", action="store_true", help="print one JSON object")
        add_encoding_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from nomint.evaluation.experiment import BASELINE, checked_settings, run_experiment
        from nomint.saved_model import SavedModel

        for name in INPUTS:
            if options[name] and not options[name].exists():
                raise InputError("there is no such file", str(options[name]))
        task = chosen_task(options)
        saved = model_to_save(options) if options["save"] else ""
        if options["paper"] and not task.paper_labels:
            raise InputError("this scheme comes from no paper, so leave out --paper")
        settings = checked_settings(task, dict(map(parse_setting, options["set"])))
        if options["paper"] and options["models"]:
            raise InputError("the paper's tables need every model, so leave out --models")
        resources = Resources(options["counts"], options["nouns"], options["verbs"])
        examples, labels, left_out = self.read(options["train"], task, resources)
        test = test_labels = None
        if options["test"]:
            test, test_labels, left_out = self.read(options["test"], task, resources)
        experiment = run_experiment(
            task,
            examples,
            labels,
            test,
            test_labels,
            resources=resources,
            settings=settings,
            seed=options["seed"],
            unseen_lemmas=options["unseen"],
            k=options["folds"],
            only=[BASELINE, *options["models"]] if options["models"] else [],
            refit=options["paper"] or bool(saved),
            on_progress=lambda done, _: self.tell_tenths(done, "trained"),
        )
        if saved:
            SavedModel.of(experiment, saved).write(options["save"])
            self.tell(f"Saved {saved} to {options['save']}")
        notes = notes_on(experiment, left_out)
        if options["json"]:
            result = as_json(experiment, options["paper"])
            self.write_json(result | {"left_out": left_out, "notes": notes})
        else:
            self.write_tables(experiment, options["paper"])
            for name in experiment.predicted:
                notes += [f"{key} of {name}: {used}" for key, used in experiment.used(name).items()]
            self.stdout.write("\n".join(notes))

    def read(
        self, path: Path, task: Task, resources: Resources
    ) -> tuple[list[Example], list[str], int]:
        from nomint.evaluation.labelled import read_labelled

        examples, labels, left_out = read_labelled(path, task, resources)
        self.tell(f"Read {len(examples):,} items from {path}")
        if left_out:
            self.tell(f"Left out {left_out:,} that have no label or are listed expressions")
        return examples, labels, left_out

    def write_tables(self, experiment: "Experiment", with_paper: bool) -> None:
        from nomint.evaluation import tables
        from nomint.evaluation.formatting import as_text
        from nomint.report import Table

        last = list(experiment.predicted)[-1]
        score, title = experiment.score(last), experiment.title(last)
        for table in [
            tables.models_table(experiment),
            tables.labels_table(score, title),
            tables.confusion_table(score, title),
            *(experiment.paper_results() if with_paper else []),
        ]:
            if isinstance(table, Table):
                self.stdout.write(as_text(table) + "\n")


def chosen_task(options: dict[str, Any]) -> Task:
    from nomint.corpus.detection import ITEMS
    from nomint.corpus.formats import detect_format
    from nomint.evaluation.snapshot import SUFFIX
    from nomint.schemes.files import read_scheme
    from nomint.table_scheme import scheme_from_tables

    language = (options["language"] or "").strip().lower()
    if options["task"] in TASKS:
        if options["scheme"]:
            raise InputError("--scheme goes with “evaluate own”")
        task = TASKS[options["task"]]
    elif options["scheme"]:
        task = task_for(read_scheme(options["scheme"]))
    elif language:
        tables = [path for path in (options["train"], options["test"]) if path]
        for path in tables:
            if path.suffix == SUFFIX or detect_format(path) != ITEMS:
                raise InputError("it is no table of items, so give its --scheme", str(path))
        task = task_for(scheme_from_tables(tables, language))
    else:
        raise InputError("give the items' --language, such as en, or a --scheme")
    check_task_language(task, language)
    return task


def model_to_save(options: dict[str, Any]) -> str:
    """Its name. What would stop the saving is found now, and not after the training."""
    from nomint.evaluation.experiment import BASELINE, BEST

    check_output(options["save"], (options[name] for name in INPUTS if options[name]))
    named = set(options["models"] or [BEST])
    if BEST in named:
        return BEST
    if len(named := named - {BASELINE} or named) > 1:
        raise InputError("--save keeps one model, so name best or only one in --models")
    return str(named.pop())


def parse_setting(typed: str) -> tuple[str, float]:
    name, _, value = typed.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise InputError(f"--set takes NAME=NUMBER, not “{typed}”") from None


def notes_on(experiment: "Experiment", left_out: int) -> list[str]:
    """What must be said beside any of the figures."""
    from nomint.evaluation.tables import SPLIT_DOCUMENTS

    notes = [SPLIT_DOCUMENTS] if experiment.splits_documents else []
    if left_out:
        notes.append(
            f"Left out of the figures: {left_out:,} of {left_out + len(experiment.test):,} "
            "candidates, which have no label or are listed expressions."
        )
    return notes


def as_json(experiment: "Experiment", with_paper: bool) -> dict[str, Any]:
    from dataclasses import asdict

    from nomint.evaluation.tables import summary

    result = {
        "task": experiment.task.name,
        "items": len(experiment.test),
        "train_items": len(experiment.train),
        "folds": len(experiment.folds) if experiment.cross_validated else None,
        "seed": experiment.seed,
        "settings": experiment.settings,
        "models": {name: summary(experiment, name) for name in experiment.predicted},
    }
    if with_paper:
        result["paper"] = [asdict(table) for table in experiment.paper_results()]
    return result
