from django.http import HttpRequest, HttpResponse


def job_list(request: HttpRequest) -> HttpResponse:
    raise NotImplementedError


def job_page(request: HttpRequest, job_id: int) -> HttpResponse:
    raise NotImplementedError
