from typing import Any

from django import forms

from annotate.models import Corpus


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.Field):
    widget = FilesInput


class UploadForm(forms.Form):
    files = FilesField(  # type: ignore[assignment]  # a field, which leaves `self.files` alone
        required=False,
        help_text="For AnCora, choose the treebank and its two lexicons together.",
    )
    folder = FilesField(
        required=False, label="Or a folder", widget=FilesInput({"webkitdirectory": True})
    )
    nouns = forms.FileField(
        required=False,
        label="Your own noun lexicon (optional)",
        help_text="NOMLEX, or a table with the columns noun and verb. It overrides ours.",
    )

    def clean(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        cleaned["files"] = [*(cleaned.get("files") or []), *(cleaned.get("folder") or [])]
        if not cleaned["files"]:
            raise forms.ValidationError("Choose a file or a folder.")
        return cleaned


class CorpusForm(forms.ModelForm):
    class Meta:
        model = Corpus
        fields = ["name", "credit", "licence"]
        help_texts = {
            "credit": "Who made the corpus and its labels. A release's data card repeats this.",
            "licence": "For example, CC BY 4.0.",
        }
