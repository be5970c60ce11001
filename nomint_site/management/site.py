"""What the commands that use the site's database share."""

from typing import Any

from django.core.management.base import CommandError
from django.db import OperationalError

from annotate.storage import is_disk_full
from nomint_site.management.base import NomintCommand


class SiteCommand(NomintCommand):
    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except (CommandError, OperationalError) as error:
            if is_disk_full(error):
                raise CommandError("The disk is full. Free some space, then try again.") from error
            if isinstance(error, CommandError):
                raise
            raise CommandError(f"Cannot use the database: {error}") from error
