from django.urls import include, path

from models_app.counts import views as counts

urlpatterns = [
    path("studies/<int:study_id>/runs/", include("models_app.runs.urls")),
    path("studies/<int:study_id>/assist/", include("models_app.assist.urls")),
    path("", include("models_app.interpreting.urls")),
    path("counts/", counts.table_list, name="count_tables"),
    path("counts/<int:table_id>/", counts.table_page, name="count_table"),
    path("counts/<int:table_id>/download/", counts.download, name="count_table_download"),
    path("counts/<int:table_id>/delete/", counts.delete, name="count_table_delete"),
    path("", include("models_app.api.urls")),
]
