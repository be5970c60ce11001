from collections.abc import Iterable
from typing import Any, cast

from django import forms
from django.conf import settings

from annotate.corpora.forms import scheme_choices
from annotate.metadata.forms import SamplingForm
from annotate.models import Corpus, Purpose, Role, Study
from annotate.studies.drawing import LARGEST_NUMBER, MOST_SHARED
from annotate.studies.rounds import Again
from nomint.corpus.language import language_name
from nomint.task import Task

MOST_JUDGES = 100
MOST_SET_ASIDE = 200
NO_CORPUS = "none"


def judges_per_item_field() -> forms.IntegerField:
    return forms.IntegerField(
        initial=2,
        min_value=1,
        max_value=MOST_JUDGES,
        help_text="Agreement needs two or more, or some items that go to every judge.",
    )


class DrawForm(forms.Form):
    corpus = forms.ChoiceField(label="Corpus")
    size = forms.IntegerField(
        label="Sample size",
        initial=200,
        min_value=1,
        max_value=LARGEST_NUMBER,
        required=False,
        help_text="Drawn at random from the corpus’s candidates. Leave it empty to take them all.",
    )
    seed = forms.IntegerField(
        initial=1,
        min_value=0,
        max_value=LARGEST_NUMBER,
        help_text="The same seed draws the same sample.",
    )
    shared = forms.IntegerField(
        label="Items that go to every judge",
        initial=0,
        min_value=0,
        max_value=MOST_SHARED,
        required=False,
        help_text="Agreement is measured on these, so one judge is enough for each of the rest.",
    )

    def __init__(self, *args: Any, corpora: Iterable[Corpus], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.corpora = {str(corpus.pk): corpus for corpus in corpora}
        cast(forms.ChoiceField, self.fields["corpus"]).choices = [
            (value, f"{corpus.name} ({corpus.language_name})")
            for value, corpus in self.corpora.items()
        ]
        shown = str(self["corpus"].value() or next(iter(self.corpora), ""))
        self.sampling = SamplingForm(self.data or None, self.corpora.get(shown))

    def chosen_corpus(self) -> Corpus | None:
        return self.corpora.get(self.cleaned_data["corpus"])


class NewStudyForm(DrawForm):
    field_order = [
        "name",
        "corpus",
        "task_name",
        "candidate_rule",
        "size",
        "judges_per_item",
        "shared",
    ]

    name = forms.CharField(max_length=200)
    task_name = forms.ChoiceField(
        label="Scheme", required=False, help_text="What is labelled, and with which labels."
    )
    candidate_rule = forms.ChoiceField(
        label="Which English compounds are candidates",
        choices=Study.CandidateRule,
        initial=Study.CandidateRule.ALL,
        required=False,
        widget=forms.RadioSelect,
        help_text="Lapata’s rule finds about half as many. Other schemes, and tables of items, "
        "ignore this choice.",
    )
    judges_per_item = judges_per_item_field()

    def __init__(self, *args: Any, tasks: dict[str, Task], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: Any = self.fields
        fields["task_name"].choices = [
            ("", "The one that the corpus was imported for"),
            *scheme_choices(tasks),
        ]
        fields["corpus"].choices = [*fields["corpus"].choices, (NO_CORPUS, "No items yet")]

    def clean_candidate_rule(self) -> str:
        return self.cleaned_data["candidate_rule"] or Study.CandidateRule.ALL

    def clean(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        if "corpus" in chosen and "task_name" in chosen:
            corpus = self.chosen_corpus()
            chosen["task_name"] = chosen["task_name"] or (corpus and corpus.task_name)
            if not chosen["task_name"]:
                self.add_error("task_name", "Choose a scheme.")
        return chosen


class SettingsForm(forms.Form):
    name = forms.CharField(max_length=200)
    judges_per_item = judges_per_item_field()
    quota = forms.IntegerField(
        label="Most labels from each judge",
        min_value=1,
        max_value=LARGEST_NUMBER,
        required=False,
        help_text="Over all rounds. Leave it empty for no limit. A crowd link has its own quota.",
    )
    gold_rule = forms.ChoiceField(
        label="An item’s label is gold when", choices=Study.GoldRule, widget=forms.RadioSelect
    )
    pass_mark = forms.IntegerField(label="Pass mark for practice, %", min_value=0, max_value=100)
    check_every = forms.IntegerField(label="Items per hidden check", min_value=2, max_value=1000)


class SetAsideForm(forms.Form):
    purpose = forms.ChoiceField(
        label="Set aside as",
        choices={Purpose.PRACTICE: "Practice items", Purpose.CHECK: "Hidden check items"},
    )
    count = forms.IntegerField(label="How many", initial=10, min_value=1, max_value=MOST_SET_ASIDE)


class RoundForm(forms.Form):
    round_name = forms.CharField(
        label="The new round’s name (optional)", max_length=100, required=False
    )
    again = forms.ChoiceField(
        label="Items to label again", choices=Again, initial=Again.NONE, widget=forms.RadioSelect
    )


class GuidelinesForm(forms.Form):
    based_on = forms.IntegerField(widget=forms.HiddenInput)
    note = forms.CharField(label="What changed", max_length=200, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # A scheme may have brought a page in a language that the site lacks.
        brought = [code for code in self.initial if code != "based_on"]
        self.languages = {code: language_name(code) for code in brought} | dict(settings.LANGUAGES)
        for code, language in self.languages.items():
            self.fields[code] = forms.CharField(
                label=f"{language}, in Markdown",
                max_length=100_000,
                required=False,
                widget=forms.Textarea({"rows": 18, "lang": code}),
            )

    def pages(self) -> dict[str, str]:
        return {code: self.cleaned_data[code] for code in self.languages}


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role, coerce=lambda value: Role(int(value)))


class InviteForm(RoleForm):
    count = forms.IntegerField(min_value=1, max_value=100)
