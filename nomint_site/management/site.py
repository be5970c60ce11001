"""What the commands that use the site's database share."""

from typing import Any

from django.core.management.base import CommandError
from django.db import OperationalError

from nomint_site.management.base import NomintCommand


class SiteCommand(NomintCommand):
    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except OperationalError as error:
            raise CommandError(f"Cannot use the database: {error}") from error
