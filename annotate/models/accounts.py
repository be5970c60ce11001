"""Links that let their holder set a password, once. No mail server is involved."""

from django.conf import settings
from django.db import models


class AccountLink(models.Model):
    # Only a digest is kept, so a backup or a leaked database holds no working link.
    digest = models.CharField(max_length=64, unique=True)
    # Without a user, the link creates the site's first admin.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()
