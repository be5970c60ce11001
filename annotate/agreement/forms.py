from django import forms

from nomint.agreement.estimate import NARROWEST


class WidthForm(forms.Form):
    width = forms.FloatField(
        min_value=NARROWEST, max_value=1, widget=forms.NumberInput(attrs={"step": "any"})
    )


class CommaSeparated(forms.CharField):
    def clean(self, value: str | None) -> list[str]:
        return [part.strip() for part in super().clean(value).split(",") if part.strip()]


class ImportForm(forms.Form):
    file = forms.FileField(max_length=150, help_text="CSV, TSV, XLSX or JSON Lines.")
    source = forms.CharField(
        max_length=500,
        label="Who made these labels",
        help_text="Shown beside their figures. Say “model-labelled” if a model made them.",
    )
    name = forms.CharField(max_length=100, required=False, help_text="The file's name, if blank.")
    missing = CommaSeparated(
        required=False,
        label="Placeholders",
        help_text="Values that mean no label, such as “NA, -”. A blank cell always does.",
    )
    judge_columns = CommaSeparated(
        required=False,
        label="The judges' columns",
        help_text="Only where it is hard to tell them from the other columns.",
    )
    own_labels = forms.BooleanField(
        required=False,
        label="Allow other labels",
        help_text="For a table that mixes this task's labels with some of its own.",
    )
    add_items = forms.BooleanField(
        required=False,
        label="Add new items",
        help_text="Items that the study lacks join it. A study with no corpus always takes them.",
    )
