"""Who has seen a model's label for a candidate, which need not be an item of any study yet."""

from django.conf import settings
from django.db import models

from annotate.models.corpora import Occurrence


class Glimpse(models.Model):
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False
    )
    occurrence = models.ForeignKey(Occurrence, models.CASCADE, related_name="+")
