from typing import Any

from django import forms
from django.conf import settings

from annotate.model_judges.asking import USUAL_REPLY_LIMIT
from annotate.models import Study
from nomint.corpus.language import language_name

HIGHEST_TEMPERATURE = 2
HIGHEST_REPLY_LIMIT = 100_000


class TrialForm(forms.Form):
    model = forms.CharField(max_length=200, help_text="Its name at the endpoint.")
    language: Any = forms.ChoiceField(label="Guidelines in", required=False)
    temperature = forms.FloatField(
        min_value=0,
        max_value=HIGHEST_TEMPERATURE,
        initial=0,
        required=False,
        help_text="Leave it blank for a model that accepts only its own.",
    )
    reply_limit = forms.IntegerField(
        min_value=1,
        max_value=HIGHEST_REPLY_LIMIT,
        initial=USUAL_REPLY_LIMIT,
        label="Most tokens in a reply",
        help_text="A model that reasons before it answers needs a few thousand.",
    )
    uses_schema = forms.BooleanField(
        required=False,
        initial=True,
        label="Hold its reply to the labels",
        help_text="With a JSON Schema. Untick it if the endpoint refuses one.",
    )

    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data, initial={"language": study.task.language})
        pages = study.current_guidelines().pages
        language: Any = self.fields["language"]
        language.choices = [(code, language_name(code)) for code in pages]
        if settings.LLM_MODELS:
            self.fields["model"] = forms.ChoiceField(choices=[(x, x) for x in settings.LLM_MODELS])
