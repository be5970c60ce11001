from typing import Any

from django import forms
from django.db.models import QuerySet

from annotate.access import corpora_of
from annotate.models import Corpus, Member, Study
from models_app.assist.annotating import lemma_key
from models_app.assist.readings import abstention_name
from models_app.models import Assistance, Prediction, Run
from models_app.runs.thresholds import USUAL_PRECISION, highest_precision
from nomint.evaluation.experiment import BEST
from nomint.files.text import composed, folded
from nomint.task import Task

MOST_BETWEEN_RUNS = 1_000_000
MOST_OFFERED = 10**9


class RunField(forms.ModelChoiceField):
    def label_from_instance(self, run: Run) -> str:
        accuracy = run.metrics[BEST]["accuracy"]
        return f"{run.title}: trained on {run.train_items:,} items, {accuracy:.1%}"


class ChoicesForm(forms.Form):
    serving_run = RunField(
        None,
        label="Run that serves this study",
        required=False,
        empty_label="The latest run that is not a repeat",
        help_text="Its best model annotates corpora and answers on the Interpret page.",
    )
    retrain_every = forms.IntegerField(
        label="Retrain after this many new gold labels",
        min_value=0,
        max_value=MOST_BETWEEN_RUNS,
        required=False,
        help_text="Leave it empty to train only when you ask. 100 suits most studies.",
    )
    orders_items = forms.BooleanField(
        label="Hand out first the training items that the model would learn most from",
        required=False,
        help_text="Redone after each run. Test items keep their random order and their share, and "
        "the headline K leaves out what the model ordered. Judges see no difference.",
    )

    def __init__(self, data: Any, study: Study, assistance: Assistance) -> None:
        initial = {
            "serving_run": assistance.serving_run_id,
            "retrain_every": assistance.retrain_every or None,
            "orders_items": assistance.orders_items,
        }
        super().__init__(data, initial=initial)
        runs: Any = self.fields["serving_run"]
        runs.queryset = study.runs.with_models().defer("record", "parts").order_by("-number")

    def clean_retrain_every(self) -> int:
        return self.cleaned_data["retrain_every"] or 0


class AnnotateForm(forms.Form):
    corpus = forms.ModelChoiceField(Corpus.objects.none(), empty_label=None)
    precision = forms.FloatField(
        label="Precision you need, %",
        min_value=50,
        max_value=99.9,
        help_text="It is held for each label: the model gives a label only at a confidence where "
        "that label was right this often on the training items.",
    )

    def __init__(self, data: Any, member: Member, run: Run | None) -> None:
        reached = min(USUAL_PRECISION, (run and highest_precision(run)) or USUAL_PRECISION)
        initial = {"corpus": member.study.corpora().last(), "precision": f"{100 * reached:g}"}
        super().__init__(data, initial=initial)
        assert member.user
        corpora: Any = self.fields["corpus"]
        corpora.queryset = (
            corpora_of(member.user)
            .filter(state=Corpus.State.READY, language=member.study.task.language)
            .order_by("-pk")
        )

    def clean_precision(self) -> float:
        return round(self.cleaned_data["precision"] / 100, 5)


class OfferForm(forms.Form):
    most = forms.IntegerField(min_value=1, max_value=MOST_OFFERED, required=False)


class SearchForm(forms.Form):
    lemma = forms.CharField(required=False, max_length=200)
    label = forms.ChoiceField(required=False)
    low = forms.FloatField(label="Confidence from, %", min_value=0, max_value=100, required=False)
    high = forms.FloatField(label="Up to, %", min_value=0, max_value=100, required=False)

    def __init__(self, data: Any, task: Task) -> None:
        super().__init__(data)
        self.task = task
        labels: Any = self.fields["label"]
        labels.choices = [
            ("", "Any"),
            *((name, name) for name in (*task.label_names, abstention_name(task))),
        ]

    def of_lemma(self, predictions: QuerySet[Prediction]) -> QuerySet[Prediction]:
        """A compound is found by its head, or by both of its words."""
        if not self.is_valid():
            return predictions.none()
        head = " ".join(composed(self.cleaned_data["lemma"]).split())
        modifier = ""
        if self.task.has_dependent and " " in head:
            modifier, head = head.rsplit(" ", 1)
        for column, typed in (("lemma", lemma_key(head)), ("occurrence__modifier", modifier)):
            if typed:
                # Compared here, because neither database ignores accents.
                stored = predictions.values_list(column, flat=True).distinct()
                alike = [each for each in stored if folded(each) == folded(typed)]
                predictions = predictions.filter(**{f"{column}__in": alike})
        return predictions

    def matches(self, predictions: QuerySet[Prediction]) -> QuerySet[Prediction]:
        found, asked = self.of_lemma(predictions), self.cleaned_data
        if label := asked.get("label"):
            found = found.filter(label="" if label == abstention_name(self.task) else label)
        for bound, test in (("low", "confidence__gte"), ("high", "confidence__lte")):
            if asked.get(bound) is not None:
                found = found.filter(**{test: asked[bound] / 100})
        return found
