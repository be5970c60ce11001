from annotate.api.routes import routes

urlpatterns = routes(
    "models_app.api",
    {
        "studies/<int:study_id>/runs/": "runs.Runs",
        "studies/<int:study_id>/runs/<int:run_id>/": "runs.OneRun",
        "studies/<int:study_id>/runs/<int:run_id>/predictions.csv": "runs.RunPredictions",
        "count-tables/": "runs.CountTables",
    },
)
