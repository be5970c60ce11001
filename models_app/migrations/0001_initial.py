import django.db.models.deletion
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('annotate', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='CountTable',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('language', models.CharField(choices=[('en', 'English'), ('es', 'Spanish')], max_length=2)),
                ('key', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('upload', models.CharField(blank=True, max_length=500)),
                ('source', models.CharField(max_length=500)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('file', models.CharField(blank=True, max_length=500)),
                ('checksum', models.CharField(blank=True, max_length=64)),
                ('word_count', models.PositiveBigIntegerField(null=True)),
                ('tuple_types', models.PositiveBigIntegerField(null=True)),
                ('words_per_second', models.FloatField(null=True)),
                ('relations', models.JSONField(default=list)),
                ('corpus', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotate.corpus')),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotate.job')),
                ('owner', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Glimpse',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('occurrence', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotate.occurrence')),
                ('user', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('key', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('evaluation', models.CharField(choices=[('fixed', "The study's fixed test side"), ('groups', 'Five folds by document or compound'), ('unseen', 'Five folds by unseen lemma')], default='fixed', max_length=6)),
                ('seed', models.PositiveIntegerField()),
                ('settings', models.JSONField(default=dict)),
                ('finished', models.DateTimeField(null=True)),
                ('attempt', models.UUIDField(null=True)),
                ('gold_checksum', models.CharField(blank=True, max_length=64)),
                ('train_items', models.PositiveIntegerField(default=0)),
                ('test_items', models.PositiveIntegerField(default=0)),
                ('metrics', models.JSONField(default=dict)),
                ('record', models.JSONField(default=dict)),
                ('parts', models.JSONField(default=list)),
                ('count_table', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='models_app.counttable')),
                ('job', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='run', to='annotate.job')),
                ('lexicons', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotate.corpus')),
                ('repeats', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='models_app.run')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='runs', to='annotate.study')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Assistance',
            fields=[
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='annotate.study')),
                ('retrain_every', models.PositiveIntegerField(default=0)),
                ('new_gold', models.PositiveIntegerField(default=0)),
                ('orders_items', models.BooleanField(default=False)),
                ('ordered_by', models.PositiveIntegerField(null=True)),
                ('ordered_count', models.PositiveIntegerField(default=0)),
                ('was_ever_ordered', models.BooleanField(default=False)),
                ('serving_run', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='models_app.run')),
            ],
        ),
        migrations.CreateModel(
            name='Annotation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('run_number', models.PositiveIntegerField()),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('wanted_precision', models.FloatField()),
                ('threshold', models.FloatField()),
                ('test_coverage', models.FloatField()),
                ('test_precision', models.FloatField(null=True)),
                ('finished', models.DateTimeField(null=True)),
                ('label_counts', models.JSONField(default=dict)),
                ('corpus', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotate.corpus')),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotate.job')),
                ('study', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='annotations', to='annotate.study')),
                ('run', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='models_app.run')),
            ],
        ),
        migrations.CreateModel(
            name='Shard',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('file', models.CharField(blank=True, max_length=500)),
                ('start', models.PositiveIntegerField(default=0)),
                ('size', models.PositiveIntegerField(help_text='In bytes or in sentences.')),
                ('result', models.CharField(blank=True, max_length=500)),
                ('word_count', models.PositiveIntegerField(default=0)),
                ('started', models.DateTimeField(null=True)),
                ('finished', models.DateTimeField(null=True)),
                ('table', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='shards', to='models_app.counttable')),
            ],
        ),
        migrations.CreateModel(
            name='Prediction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('lemma', models.TextField()),
                ('label', models.CharField(blank=True, max_length=30)),
                ('confidence', models.FloatField()),
                ('probabilities', models.JSONField()),
                ('annotation', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='predictions', to='models_app.annotation')),
                ('occurrence', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotate.occurrence')),
            ],
            options={
                'indexes': [models.Index(models.F('annotation'), models.F('id'), name='predictions_in_order'), models.Index(models.F('annotation'), models.F('lemma'), models.F('label'), name='predictions_by_lemma')],
                'constraints': [models.UniqueConstraint(models.F('annotation'), models.F('occurrence'), name='predicted_once')],
            },
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(models.F('study'), models.F('number'), name='run_number'),
        ),
    ]
