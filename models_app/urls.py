from django.urls import include, path

from annotate.lazy import views_of

view = views_of("models_app.counts")

urlpatterns = [
    path("studies/<int:study_id>/runs/", include("models_app.runs.urls")),
    path("studies/<int:study_id>/assist/", include("models_app.assist.urls")),
    path("", include("models_app.interpreting.urls")),
    path("counts/", view("views.table_list"), name="count_tables"),
    path("counts/<int:table_id>/", view("views.table_page"), name="count_table"),
    path("counts/<int:table_id>/download/", view("views.download"), name="count_table_download"),
    path("counts/<int:table_id>/delete/", view("views.delete"), name="count_table_delete"),
    path("", include("models_app.api.urls")),
]
