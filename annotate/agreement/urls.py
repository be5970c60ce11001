from django.urls import include, path

from annotate.agreement import views

pages = [
    path("", views.dashboard, name="agreement"),
    path("import/", views.import_labels, name="agreement_import"),
    path("<int:round_id>/<int:first_id>/<int:second_id>/", views.pair, name="agreement_pair"),
    path("<int:round_id>/remove/", views.remove_labels, name="agreement_remove"),
]

urlpatterns = [path("studies/<int:study_id>/agreement/", include(pages))]
