"""What Nomint's commands share."""

import json
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from nomint.errors import InputError


class NomintCommand(BaseCommand):
    """Starts quickly, and turns bad input into a message and a non-zero exit."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except (InputError, OSError) as error:
            raise CommandError(str(error)) from error

    def write_json(self, result: dict[str, Any]) -> None:
        self.stdout.write(json.dumps(result, ensure_ascii=False, allow_nan=False))

    def tell(self, progress: str) -> None:
        """Progress goes to standard error, so that standard output can be piped."""
        self.stderr.write(progress, style_func=str)
