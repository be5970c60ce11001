"""The Celery app. Only workers import it."""

from celery import Celery
from django.conf import settings

app = Celery("nomint", fixups=[])
app.conf.update(
    # Without Redis, each worker has a broker in its own memory. Nothing in a broker needs to
    # last: the database says what is to be done, and a lost message is sent again.
    broker_url=settings.REDIS_URL or "memory://localhost",
    broker_transport_options=(
        {"socket_connect_timeout": 2, "socket_timeout": 5, "socket_keepalive": True}
        if settings.REDIS_URL
        else {"polling_interval": 0.025}
    ),
    broker_connection_retry_on_startup=False,
    broker_connection_retry=False,
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_pool="solo",
    worker_concurrency=1,
    # Together these keep a busy worker from holding a message that an idle one could take.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
)
