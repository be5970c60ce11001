"""The upload of a table of votes, and what the researcher says about it in the preview."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from django import forms

from annotate.corpora.forms import FilesField, encoding_field
from nomint.agreement.layout import COUNTS, EACH_ROW, JUDGES_IN_ROWS, LONG, SHAPES, WIDE, Layout
from nomint.errors import InputError

# Above this a role's columns are typed as numbers. Django refuses a form of too many fields.
MOST_TICK_BOXES = 1000
NUMBERS = "_numbers"
USES = {
    "round": "Compare its judges with each other, as a round of their own",
    "models": "Set each beside this study's judges, as a model judge",
}

# By shape, each role's field with its title and help.
ITEM = "Item", "Tick all that it takes to name one. With none, each row is an item."
ROLES = {
    LONG: {
        "item": ("Item", "Tick all that it takes to name one."),
        "judge": ("Judge", ""),
        "label": ("Label", "If you tick several, each is a question of its own."),
    },
    WIDE: {"item": ITEM, "judges": ("Judges", "")},
    COUNTS: {"item": ITEM, "label": ("Labels", "Each holds a number of votes.")},
    JUDGES_IN_ROWS: {
        "judge": ("Judge", "With none, the rows are numbered."),
        "item": ("Items", ""),
    },
}


@dataclass(frozen=True)
class Choices:
    """What the researcher said about their table."""

    layout: Layout = Layout()  # noqa: RUF009 (it is frozen)
    missing: Sequence[str] = ()
    keep: Sequence[str] = ()
    own_labels: bool = False
    add_items: bool = False
    encoding: str = ""
    as_models: bool | None = None
    """Whether its judges become model judges, or else a round. None leaves it to the table."""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Choices":
        stored = dict(stored)
        # A job that was queued before an upgrade has only the judges' columns.
        roles = stored.pop("layout", None) or {"judges": stored.pop("judge_columns")}
        layout: dict[str, Any] = {
            name: tuple(x) if isinstance(x, list) else x for name, x in roles.items()
        }
        return cls(Layout(**layout), **stored)


class CommaSeparated(forms.CharField):
    def clean(self, value: str | None) -> list[str]:
        return [part.strip() for part in super().clean(value).split(",") if part.strip()]


class SourceForm(forms.Form):
    source = forms.CharField(
        max_length=500,
        label="Who made these labels",
        help_text="Shown beside their figures. Say “model-labelled” if a model made them.",
    )
    name = forms.CharField(max_length=100, required=False, help_text="The file's name, if blank.")


class VotesUploadForm(SourceForm):
    file = FilesField(help_text="A table or a tool's export, or a file for each judge.")
    # Asked here too, since a file that cannot be decoded has no preview.
    encoding = encoding_field()
    field_order = ["file"]


class PreviewForm(SourceForm):
    upload = forms.CharField(widget=forms.HiddenInput)
    # What the pickers were drawn for. When it changes, the columns are proposed afresh.
    shown = forms.CharField(widget=forms.HiddenInput, required=False)
    use = forms.ChoiceField(
        choices=USES, required=False, widget=forms.RadioSelect, label="What the table is for"
    )
    encoding = encoding_field()
    shape = forms.ChoiceField(choices=SHAPES.items(), label="Layout")
    header = forms.BooleanField(required=False, label="The first row is a header")
    missing = CommaSeparated(
        required=False,
        label="Placeholders",
        help_text="Values that mean no label, such as “-, ?”. A blank, NA, NaN and NULL always do.",
    )
    keep = CommaSeparated(
        required=False,
        label="Labels that look like placeholders",
        help_text="For a scheme in which NA, NaN or NULL is a label.",
    )
    own_labels = forms.BooleanField(
        required=False,
        label="Allow other labels",
        help_text="For a table that mixes this task's labels with some of its own. From a model "
        "judge, they count as no label.",
    )
    add_items = forms.BooleanField(
        required=False,
        label="Add new items",
        help_text="Items that the study lacks join it, from its corpus if they are there. "
        "A study with no corpus always takes them.",
    )

    def choices(self, columns_of: Callable[[Choices], Sequence[str]]) -> Choices:
        """What was picked, even if another field is at fault. `columns_of` reads the table."""
        cleaned = self.cleaned_data
        layout = Layout(cleaned.get("shape", ""), header=cleaned["header"])
        options = ("missing", "keep", "own_labels", "add_items", "encoding")
        choices = Choices(layout, **{name: cleaned[name] for name in options if name in cleaned})
        if cleaned.get("use"):
            choices = replace(choices, as_models=cleaned["use"] == "models")
        if choices.as_models:
            choices = replace(choices, add_items=False)
        if cleaned.get("shown") != shown_for(layout, choices.encoding):
            return choices
        is_numbered = any(name.endswith(NUMBERS) for name in self.data)
        columns = columns_of(choices) if is_numbered else ()

        def picked(role: str) -> tuple[str, ...]:
            ticked = self.data.getlist(role)  # type: ignore[attr-defined]
            return (*ticked, *numbered_columns(self.data.get(role + NUMBERS, ""), columns))

        judge, judges = self.data.get("judge", ""), picked("judges")
        # Ticks for another column's judges mean nothing, and with all ticked none is left out.
        count, _, column = self.data.get("judges_offered", "").partition(" ")
        if count and (column != judge or count == str(len(judges))):
            judges = ()
        layout = Layout(
            layout.shape,
            picked("item") or (EACH_ROW if layout.shape in (WIDE, COUNTS) else ()),
            judge,
            picked("label"),
            judges,
            layout.header,
        )
        return replace(choices, layout=layout)


def shown_for(layout: Layout, encoding: str) -> str:
    return f"{layout.shape} {layout.header} {encoding}".strip()


def numbered_columns(typed: str, columns: Sequence[str]) -> list[str]:
    """The columns that a text such as “1, 4-900” names."""
    found: dict[str, None] = {}
    for part in filter(str.strip, typed.split(",")):
        ends = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?", part)
        first, last = (int(ends[1]), int(ends[2] or ends[1])) if ends else (0, 0)
        if not 1 <= first <= last <= len(columns):
            raise InputError(
                f"“{part.strip()[:20]}” is not a column's number or a range of them. "
                f"They go from 1 to {len(columns)}."
            )
        found |= dict.fromkeys(columns[first - 1 : last])
    return list(found)


def column_numbers(picked: Sequence[str], columns: Sequence[str]) -> str:
    """The reverse of `numbered_columns`."""
    wanted, ranges = set(picked), []
    for is_picked, run in groupby(enumerate(columns, 1), lambda each: each[1] in wanted):
        first, *rest = (number for number, _ in run)
        if is_picked:
            ranges.append(f"{first}-{rest[-1]}" if rest else str(first))
    return ", ".join(ranges)


def role_pickers(
    layout: Layout, columns: Sequence[str], files: Sequence[str], judges: Sequence[str]
) -> forms.Form:
    """The judges are in `files` where each has a file, and in `judges` where rows name them."""
    form, offered = forms.Form(), [(name, name) for name in columns]
    roles = dict(ROLES[layout.shape])
    if names := files or judges:
        roles["judges"] = "Files to read" if files else "Judges to read", ""
    if judges:
        form.fields["judges_offered"] = forms.CharField(
            widget=forms.HiddenInput, initial=f"{len(judges)} {layout.judge}"
        )
    for role, (title, help_text) in roles.items():
        options: dict[str, Any] = {"label": title, "help_text": help_text, "required": False}
        picked, is_named = getattr(layout, role), role == "judges" and names
        field: forms.Field
        if role == "judge":
            field = forms.ChoiceField(choices=[("", "None"), *offered], initial=picked, **options)
        elif len(columns) > MOST_TICK_BOXES and not is_named:
            options["help_text"] = f"Columns by number, such as “2, 5-{len(columns)}”."
            field = forms.CharField(initial=column_numbers(picked, columns), **options)
            role += NUMBERS
        else:
            field = forms.MultipleChoiceField(
                choices=[(name, name) for name in names] if is_named else offered,
                initial=list(picked or (names if is_named else ())),
                widget=forms.CheckboxSelectMultiple,
                **options,
            )
        form.fields[role] = field
    return form
