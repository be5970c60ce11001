from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.access import require_researcher
from annotate.api.base import Endpoint, NewestFirst
from annotate.jobs import queue
from annotate.jobs.views import jobs_of, require_job
from annotate.models import Job


class JobSerializer(serializers.ModelSerializer):
    is_active = serializers.BooleanField(help_text="False once it is done, failed or cancelled.")
    lacks_worker = serializers.BooleanField(help_text="No worker is alive to run it.")

    class Meta:
        model = Job
        fields = [
            *("id", "kind", "title", "study", "state", "is_active", "lacks_worker", "progress"),
            *("message", "error", "result_url", "created_at", "finished_at"),
        ]


class ListedJobSerializer(JobSerializer):
    """Without `lacks_worker`, which takes a query for each job."""

    lacks_worker = None  # type: ignore[assignment]

    class Meta(JobSerializer.Meta):
        fields = [name for name in JobSerializer.Meta.fields if name != "lacks_worker"]


def accepted(job: Job) -> Response:
    return Response(JobSerializer(job).data, 202)


@extend_schema(tags=["Jobs"])
class Jobs(Endpoint):
    pagination_class = NewestFirst

    @extend_schema("list_jobs", summary="List jobs", responses=ListedJobSerializer(many=True))
    def get(self, request: Request) -> Response:
        """For researchers. Their own jobs and their studies', newest first."""
        return self.paged(ListedJobSerializer, jobs_of(require_researcher(request)))


@extend_schema(tags=["Jobs"])
class OneJob(Endpoint):
    @extend_schema("get_job", summary="Follow a job", responses=JobSerializer)
    def get(self, request: Request, job_id: int) -> Response:
        """For researchers. Ask again while `is_active`. A failed job has its cause in `error`."""
        return Response(JobSerializer(require_job(request, job_id)).data)


@extend_schema(tags=["Jobs"])
class CancelJob(Endpoint):
    @extend_schema("cancel_job", summary="Cancel a job", request=None, responses=JobSerializer)
    def post(self, request: Request, job_id: int) -> Response:
        """For researchers."""
        queue.cancel(require_job(request, job_id))
        return Response(JobSerializer(require_job(request, job_id)).data)


@extend_schema(tags=["Jobs"])
class RetryJob(Endpoint):
    @extend_schema("retry_job", summary="Retry a job", request=None, responses={202: JobSerializer})
    def post(self, request: Request, job_id: int) -> Response:
        """For researchers. Queues a failed or cancelled job again."""
        queue.retry(require_job(request, job_id))
        return accepted(require_job(request, job_id))
