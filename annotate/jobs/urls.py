from django.urls import path

from annotate.jobs import views

urlpatterns = [
    path("jobs/", views.job_list, name="jobs"),
    path("jobs/<int:job_id>/", views.job_page, name="job"),
    path("jobs/<int:job_id>/progress/", views.job_progress, name="job_progress"),
    path("jobs/<int:job_id>/cancel/", views.cancel, name="job_cancel"),
    path("jobs/<int:job_id>/retry/", views.retry, name="job_retry"),
]
