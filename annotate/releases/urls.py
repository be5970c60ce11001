from django.urls import path

from annotate.releases import views

urlpatterns = [
    path("studies/<int:study_id>/releases/", views.releases, name="releases"),
    path(
        "studies/<int:study_id>/export/<slug:table>.<slug:extension>", views.export, name="export"
    ),
]
