from argparse import ArgumentParser
from typing import Any

from annotate.jobs.kinds import QUEUES
from nomint_site.management.site import SiteCommand


class Command(SiteCommand):
    help = "Run one more worker, here or on another machine. It does one job at a time."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queue", choices=QUEUES, help="take only this queue's jobs")

    def handle(self, *args: Any, **options: Any) -> None:
        from nomint_site.backups.guard import use_site
        from nomint_site.worker import WorkerProcess

        use_site()
        queues = [options["queue"]] if options["queue"] else list(QUEUES)
        self.tell(f"Taking {' and '.join(queues)} jobs (Ctrl-C stops the worker)")
        WorkerProcess(queues).run()
