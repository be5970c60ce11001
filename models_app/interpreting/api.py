"""The Interpret page as an endpoint."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.access import require_member, require_researcher
from annotate.api.base import Endpoint, Sent
from annotate.bulk import LARGEST_ID
from annotate.models import Role
from models_app.interpreting.process import TooManyTexts
from models_app.interpreting.serving import MOST_CHARACTERS, with_serving_run, with_shipped_model
from nomint.task import MODEL_LABELLED
from nomint.tasks import TASKS


class TextSerializer(Sent):
    text = serializers.CharField(
        help_text="Text, or English compounds with line breaks or commas between them. "
        f"At most {MOST_CHARACTERS:,} characters."
    )
    language = serializers.ChoiceField(
        [task.language for task in TASKS.values()],
        required=False,
        help_text="Picks the shipped model. By default it is told from the text.",
    )
    study = serializers.IntegerField(
        min_value=1,
        max_value=LARGEST_ID,
        required=False,
        help_text="Picks the run that serves this study, in place of a language.",
    )

    def validate(self, sent: dict[str, Any]) -> dict[str, Any]:
        if "language" in sent and "study" in sent:
            raise serializers.ValidationError("Give a language or a study, not both.")
        return sent


class InterpretedSerializer(serializers.Serializer):
    results = serializers.ListField(
        child=serializers.DictField(),
        help_text="In text order, as `nomint interpret --json` prints them: text, verb, label, "
        "confidence, paraphrase, evidence, model, start and end. The last two count "
        "code points of the sentence.",
    )
    language = serializers.CharField(help_text="The language that the text was read in.")
    notes = serializers.ListField(
        child=serializers.CharField(), help_text="Warnings, such as why a lighter model answered."
    )
    labels = serializers.CharField(help_text=f"Always “{MODEL_LABELLED}”.")
    run = serializers.IntegerField(allow_null=True, help_text="Null for a shipped model.")
    withheld = serializers.IntegerField(
        help_text="How many results are left out, being items that you have yet to label."
    )


@extend_schema(tags=["Models"])
class Interpret(Endpoint):
    @extend_schema(
        "interpret",
        summary="Interpret text",
        request=TextSerializer,
        responses=InterpretedSerializer,
    )
    def post(self, request: Request) -> Response:
        """For researchers. The text is not stored. With four texts waiting, the status is 429."""
        require_researcher(request)
        sent = self.sent(TextSerializer)
        try:
            if "study" in sent:
                member = require_member(request, sent["study"], Role.RESEARCHER)
                found = with_serving_run(sent["text"], member)
            else:
                found = with_shipped_model(sent["text"], sent.get("language", ""))
        except TooManyTexts as error:
            raise Throttled(detail=str(error)) from error
        return Response(
            {
                "results": [result.as_json() for result in found.results],
                "language": found.task.language,
                "notes": found.notes,
                "labels": MODEL_LABELLED,
                "run": found.run.pk if found.run else None,
                "withheld": found.withheld,
            }
        )
