from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from nomint_site.management.site import SiteCommand


class Command(SiteCommand):
    help = "Save the database and the stored files as one zip. People can go on working."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "path",
            nargs="?",
            type=Path,
            help="a .zip to write, or a folder for a dated one (default: $NOMINT_HOME/backups)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from nomint_site.backups.archive import back_up, dated_path
        from nomint_site.preparing import require_site

        require_site()
        dated = dated_path("backup")
        path = options["path"] or dated
        # A mistyped folder must not become a backup that nobody would know for one.
        if path.is_dir() or path.suffix.lower() != ".zip":
            path /= dated.name
        back_up(path)
        self.stdout.write(str(path))
