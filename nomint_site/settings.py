"""Settings. docs/deployment.md lists the environment variables that change them."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import platformdirs
from django.core.exceptions import ImproperlyConfigured

from nomint_site import environment

HOME = Path(os.environ.get("NOMINT_HOME") or platformdirs.user_data_dir("nomint"))
HOME = HOME.expanduser().resolve()
environment.make_private(HOME)

# A wheel has templates/ and static/ inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = environment.flag("NOMINT_DEBUG")
SECRET_KEY = os.environ.get("NOMINT_SECRET_KEY") or environment.secret_key(HOME / "secret_key")

INSTALLED_APPS = [
    "nomint_site",
    "models_app",
    "annotate",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "axes",
    "django_htmx",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "nomint_site.middleware.no_store",
    "csp.middleware.CSPMiddleware",
    "annotate.submissions.ActOnceMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "nomint_site.middleware.uploads",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "annotate.crowds.confining.ConfineWorkersMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "nomint_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

# Database

_database: dict[str, Any]
if _database_url := environment.url("DATABASE_URL", "postgresql", "postgres"):
    _database = {
        **dj_database_url.parse(_database_url, engine="nomint_site.postgres"),
        "CONN_HEALTH_CHECKS": True,
    }
else:
    _database = {
        "ENGINE": "nomint_site.sqlite",
        "NAME": HOME / "nomint.sqlite3",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
                "PRAGMA journal_size_limit=67108864; PRAGMA cache_size=-32000"
            ),
        },
    }
DATABASES = {"default": {**_database, "CONN_MAX_AGE": None}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Jobs

REDIS_URL = environment.url("REDIS_URL", "redis", "rediss", "redis+socket")
if REDIS_URL.startswith("rediss:") and "ssl_cert_reqs=" not in REDIS_URL:
    # Celery would otherwise accept any certificate.
    REDIS_URL += ("&" if "?" in REDIS_URL else "?") + "ssl_cert_reqs=required"
# Loaded with the first job, so that the site starts without it.
CELERY_APP = "nomint_site.celery.app"
JOB_QUEUES = ("quick", "bulk")
JOB_LEASE = timedelta(seconds=environment.whole_number("NOMINT_LEASE_SECONDS", 30))

# The language model that researchers may ask. With no address, nothing is sent anywhere.

LLM_URL = environment.url("NOMINT_LLM_URL", "https", "http")
LLM_KEY = environment.bearer_token("NOMINT_LLM_KEY")
LLM_MODELS = os.environ.get("NOMINT_LLM_MODELS", "").replace(",", " ").split()
LLM_PER_MINUTE = environment.whole_number("NOMINT_LLM_PER_MINUTE", 120)
LLM_TIMEOUT = environment.whole_number("NOMINT_LLM_TIMEOUT_SECONDS", 120)

# Files

MAX_UPLOAD_BYTES = environment.whole_number("NOMINT_MAX_UPLOAD_MB", 2048) * 2**20
# AnCora as a folder is about 6,000 files.
DATA_UPLOAD_MAX_NUMBER_FILES = 10_000
# The preview of a table of votes has up to a thousand tick boxes for each role.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
MEDIA_ROOT = HOME / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
# django-storages would otherwise hold each file that it reads from a bucket in memory, whole.
AWS_S3_MAX_MEMORY_SIZE = GS_MAX_MEMORY_SIZE = 8 * 2**20
# Beside the stored files, so that keeping an upload is a rename, and not in /tmp, which is often
# held in memory.
FILE_UPLOAD_TEMP_DIR = HOME / "incoming"
FILE_UPLOAD_TEMP_DIR.mkdir(exist_ok=True)
# `nomint serve` fills it with compressed copies.
STATIC_ROOT = HOME / "static"
STATIC_ROOT.mkdir(exist_ok=True)
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
STORAGES = {
    "default": environment.json_object("NOMINT_STORAGE")
    or {"BACKEND": "annotate.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "whitenoise.storage.CompressedStaticFilesStorage"},
}

# In files, so that every web process can repeat a reply that another has given.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": HOME / "replies",
    }
}

# Where the site is reached

SITE_URL = environment.url("NOMINT_URL", "https", "http").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if SITE_URL:
    _address = urlsplit(SITE_URL)
    if not _address.hostname or _address.path:
        raise ImproperlyConfigured("NOMINT_URL must look like https://nomint.example.org")
    ALLOWED_HOSTS.append(f"[{_address.hostname}]" if "[" in SITE_URL else _address.hostname)
    CSRF_TRUSTED_ORIGINS = [SITE_URL]

_HTTPS = SITE_URL.startswith("https:")
# Nomint does not speak TLS itself, so an https address means at least one proxy.
PROXY_COUNT = environment.whole_number("NOMINT_PROXIES", int(_HTTPS), least=int(_HTTPS))
if _HTTPS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CSRF_FAILURE_VIEW = "nomint_site.error_pages.stale_form"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# Accounts

LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "/"
# With two back ends, `login()` must be told which one knows a person who followed a link.
LOGIN_BACKEND = "django.contrib.auth.backends.ModelBackend"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", LOGIN_BACKEND]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
] + [{"NAME": "annotate.accounts.passwords.RevokeOnChange"}]
# The pair, because a lab shares one address and anyone can type another person's name.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "annotate.accounts.throttling.client_address"
AXES_LOCKOUT_CALLABLE = "annotate.accounts.throttling.locked_out"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_VERBOSE = False

# Languages

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("es", "Español")]
# Where makemessages puts the text that it finds outside any app, as in templates/.
LOCALE_PATHS = [_PACKAGE.parent / "annotate" / "locale"]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
TIME_ZONE = environment.time_zone("NOMINT_TIME_ZONE")

# API

# The rest is in annotate/api/base.py.
REST_FRAMEWORK = {"DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema"}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {
        # A monitor that polls would otherwise fill the log, at every start too.
        "not_health": {
            "()": "django.utils.log.CallbackFilter",
            "callback": lambda record: record.getMessage() != "Service Unavailable: /healthz",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.request": {"filters": ["not_health"]},
        # Its warnings name people, and a log cannot be anonymised.
        "axes": {"level": "ERROR"},
    },
}
