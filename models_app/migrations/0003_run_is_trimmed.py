from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("models_app", "0002_move_glimpses"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="is_trimmed",
            field=models.BooleanField(default=False),
        ),
    ]
