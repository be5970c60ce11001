from django.urls import path

from annotate.api.routes import routes
from models_app.interpreting.views import interpret_page

urlpatterns = [
    path("interpret/", interpret_page, name="interpret"),
    *routes("models_app.interpreting", {"interpret/": "api.Interpret"}),
]
