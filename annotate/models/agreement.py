"""What the agreement pages keep between visits."""

from django.db import models

from annotate.models.studies import Round, Study


class AgreementFigures(models.Model):
    """The last figures that were computed. They name judges by id, so anonymising reaches them."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    # The study's own values when its votes were read.
    revision = models.PositiveBigIntegerField()
    vote_count = models.PositiveIntegerField()
    rounds = models.JSONField()
    computed = models.DateTimeField(auto_now=True)


class PartialImport(models.Model):
    """Marks a round of imported votes that is still being stored, or is being removed."""

    round = models.OneToOneField(Round, models.CASCADE, primary_key=True, related_name="partial")
