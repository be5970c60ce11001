from django.urls import path

from annotate.lazy import views_of

view = views_of("models_app.runs")

urlpatterns = [
    path("", view("views.run_list"), name="runs"),
    path("<int:run_id>/", view("dashboard.overview"), name="run"),
    path("<int:run_id>/paper/", view("dashboard.paper"), name="run_paper"),
    path("<int:run_id>/slices/", view("dashboard.slices"), name="run_slices"),
    path("<int:run_id>/confidence/", view("dashboard.confidence"), name="run_confidence"),
    path("<int:run_id>/rules/", view("dashboard.rules"), name="run_rules"),
    path("<int:run_id>/record/", view("dashboard.record"), name="run_record"),
    path("<int:run_id>/compare/", view("comparing.compare"), name="run_compare"),
    path("<int:run_id>/sentences/", view("sentences.sentences"), name="run_sentences"),
    path(
        "<int:run_id>/refer/<int:item_id>/",
        view("sentences.send_to_adjudication"),
        name="run_refer",
    ),
    path("<int:run_id>/repeat/", view("views.repeat"), name="run_repeat"),
    path("<int:run_id>/delete/", view("views.delete"), name="run_delete"),
    path("<int:run_id>/report.html", view("downloads.report"), name="run_report"),
    path("<int:run_id>/predictions.csv", view("downloads.predictions"), name="run_predictions"),
    path("<int:run_id>/snapshot.zip", view("downloads.snapshot"), name="run_snapshot"),
    path("<int:run_id>/parts/<slug:key>.<slug:format>", view("downloads.part"), name="run_part"),
]
