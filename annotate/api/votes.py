"""Labels that were made elsewhere."""

from typing import Any

from django.core.files.storage import default_storage
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.api.agreement import EstimateSerializer
from annotate.api.base import CONFIRMED, Endpoint, Sent
from annotate.api.jobs import JobSerializer, accepted
from annotate.confirming import confirm
from annotate.corpora.uploads import as_one_file
from annotate.models import Role
from annotate.storage import scratch_folder
from annotate.votes import uploads
from annotate.votes.forms import Choices
from annotate.votes.removing import effects_of_removal, require_imported, start_removal
from nomint.agreement.layout import SHAPES, Layout
from nomint.errors import InputError


def _names(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), default=list, help_text=help_text)


class VoteTableSerializer(Sent):
    files = serializers.ListField(
        child=serializers.FileField(),
        min_length=1,
        help_text="A table or a tool's export, or a file for each judge.",
    )
    shape = serializers.ChoiceField(
        list(SHAPES), default="", help_text="This and the next five are as in `nomint agreement`."
    )
    item = _names("The columns that together name an item.")
    judge = serializers.CharField(default="")
    label = _names("The columns of labels.")  # type: ignore[assignment]
    judges = _names("The judges' columns, in a wide table.")
    header = serializers.BooleanField(allow_null=True, default=None)
    missing = _names("Values that mean no label.")
    keep = _names("Labels that look like such values.")
    own_labels = serializers.BooleanField(default=False, help_text="Allow labels the task lacks.")
    add_items = serializers.BooleanField(default=False, help_text="Add items the study lacks.")
    encoding = serializers.CharField(max_length=20, default="", help_text="Such as `cp1251`.")
    as_models = serializers.BooleanField(
        allow_null=True,
        default=None,
        help_text="Make each of its judges a model judge, and no round. If it is not given, that "
        "is done for a table with one judge.",
    )


class VoteImportSerializer(VoteTableSerializer):
    source = serializers.CharField(  # type: ignore[assignment]
        max_length=500, help_text="Who made the labels. Say `model-labelled` if a model did."
    )
    name = serializers.CharField(max_length=100, default="", help_text="Or else the file's.")


class VotePreviewSerializer(serializers.Serializer):
    layout = serializers.CharField(source="layout.describe")
    doubt = serializers.CharField(help_text="If there is one, the import needs the columns named.")
    error = serializers.CharField(help_text="Why the import would be refused.")
    as_models = serializers.BooleanField(help_text="Its judges would become model judges.")
    columns = serializers.ListField(child=serializers.CharField())
    items = serializers.IntegerField()
    judges = serializers.IntegerField()
    votes = serializers.IntegerField()
    labels = serializers.ListField(child=serializers.CharField())
    kappa = EstimateSerializer(allow_null=True)
    is_partial = serializers.BooleanField(help_text="The figures are of the first rows only.")
    notes = serializers.ListField(child=serializers.CharField())


def _choices(sent: dict[str, Any]) -> Choices:
    columns: dict[str, Any] = {role: tuple(sent[role]) for role in ("item", "label", "judges")}
    layout = Layout(sent["shape"], judge=sent["judge"], header=sent["header"], **columns)
    options = ("missing", "keep", "own_labels", "add_items", "encoding", "as_models")
    return Choices(layout, **{name: sent[name] for name in options})


@extend_schema(tags=["Agreement"])
class ImportedLabels(Endpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(
        "import_labels",
        summary="Import labels",
        request=VoteImportSerializer,
        responses={202: JobSerializer},
    )
    def post(self, request: Request, study_id: int) -> Response:
        """For researchers. They become a round or model judges, and make no gold.

        A table that can be read in two ways is refused until its columns are named.
        """
        # Reading votes needs NumPy, which the site does not load at start.
        from annotate.votes.importing import start_import

        member, sent = self.member(Role.RESEARCHER), self.sent(VoteImportSerializer)
        file = uploads.store(sent["files"])
        try:
            job = start_import(member, file, sent["name"], sent["source"], _choices(sent))
        except InputError:
            default_storage.delete(file)
            raise
        return accepted(job)


@extend_schema(tags=["Agreement"])
class LabelsPreview(Endpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(
        "preview_labels",
        summary="Preview an import of labels",
        request=VoteTableSerializer,
        responses=VotePreviewSerializer,
    )
    def post(self, request: Request, study_id: int) -> Response:
        """For researchers. Nothing is stored."""
        from annotate.votes.preview import preview

        member, sent = self.member(Role.RESEARCHER), self.sent(VoteTableSerializer)
        with scratch_folder() as scratch:
            found = preview(member.study, as_one_file(sent["files"], scratch), _choices(sent))
        return Response(VotePreviewSerializer(found).data)


@extend_schema(tags=["Agreement"])
class OneImport(Endpoint):
    @extend_schema(
        "remove_labels",
        summary="Remove imported labels",
        parameters=CONFIRMED,
        responses={202: JobSerializer},
    )
    def delete(self, request: Request, study_id: int, round_id: int) -> Response:
        """For admins. It asks first if items with a gold label would go too."""
        member = self.member(Role.ADMIN)
        round_ = require_imported(member, round_id)
        gold, deleted = effects_of_removal(round_)
        confirm(request, f"Remove “{round_.name}”", gold, gold and deleted)
        return accepted(start_removal(member, round_))
