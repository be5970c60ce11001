from argparse import ArgumentParser
from typing import Any

from nomint.errors import InputError
from nomint_site.management.site import SiteCommand


class Command(SiteCommand):
    help = "Print a one-time link with which a person sets a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, **options: Any) -> None:
        from django.conf import settings
        from django.contrib.auth.models import User

        from annotate.accounts.links import reset_path
        from nomint_site.preparing import require_site

        require_site()
        active = User.objects.filter(is_active=True)
        person = active.filter(username=options["username"]).first()
        if not person:
            admins = ", ".join(active.filter(is_superuser=True).values_list("username", flat=True))
            raise InputError(
                f"No active account is called {options['username']!r}. Admins: {admins or 'none'}."
            )
        if not settings.SITE_URL:
            self.tell("If the site runs on another port than 8000, change it in this link.")
        self.stdout.write((settings.SITE_URL or "http://127.0.0.1:8000") + reset_path(person))
