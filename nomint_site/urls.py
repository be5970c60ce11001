from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.i18n import set_language

from nomint_site.health import healthz

urlpatterns = [
    path("", include("annotate.urls")),
    path("", include("models_app.urls")),
    path("", include("annotate.accounts.urls")),
    path("", include("annotate.jobs.urls")),
    path("language/", login_not_required(set_language), name="set_language"),
    path("healthz", healthz, name="healthz"),
]

handler400 = "nomint_site.error_pages.bad_request"
handler403 = "nomint_site.error_pages.forbidden"
handler404 = "nomint_site.error_pages.not_found"
handler500 = "nomint_site.error_pages.server_error"
