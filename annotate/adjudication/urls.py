from django.urls import path

from annotate.adjudication import views

urlpatterns = [
    path("studies/<int:study_id>/adjudicate/", views.queue, name="adjudicate"),
    path("studies/<int:study_id>/items/<int:item_id>/", views.item, name="item"),
]
