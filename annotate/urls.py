from django.urls import include, path

urlpatterns = [
    # First, since Django tries them in turn and judges make most of the requests.
    path("", include("annotate.judging.urls")),
    path("", include("annotate.corpora.urls")),
    path("", include("annotate.schemes.urls")),
    path("", include("annotate.studies.urls")),
    path("", include("annotate.crowds.urls")),
    path("", include("annotate.adjudication.urls")),
    path("", include("annotate.agreement.urls")),
    path("", include("annotate.metadata.urls")),
    path("", include("annotate.votes.urls")),
    path("", include("annotate.model_judges.urls")),
    path("", include("annotate.releases.urls")),
    path("", include("annotate.api.urls")),
]
