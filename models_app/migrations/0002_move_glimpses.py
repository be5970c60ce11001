from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("annotate", "0002_glimpse"),
        ("models_app", "0001_initial"),
    ]

    operations = [
        migrations.RunSQL(
            [
                "INSERT INTO annotate_glimpse (user_id, occurrence_id) "
                "SELECT user_id, occurrence_id FROM models_app_glimpse",
                "UPDATE annotate_member SET was_shown_labels = true "
                "WHERE user_id IN (SELECT user_id FROM models_app_glimpse)",
            ],
            "INSERT INTO models_app_glimpse (user_id, occurrence_id) "
            "SELECT user_id, occurrence_id FROM annotate_glimpse",
        ),
        migrations.DeleteModel(
            name="Glimpse",
        ),
    ]
