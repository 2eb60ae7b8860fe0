"""A real OpenID provider, django-oauth-toolkit, as a one-file site. It has its own environment."""

import os
import sys

import django
from django.conf import settings
from django.core.management import call_command
from jwcrypto.jwk import JWK

PEOPLE = {
    "ada": {"email": "ada@example.com", "email_verified": True, "groups": ["HR"]},
    "eve": {"email": "eve@elsewhere.example", "email_verified": True, "groups": ["guests"]},
}
LOGIN = '<form method="post">{% csrf_token %}{{ form }}<button>Log in</button></form>'
APPS = ("auth", "contenttypes", "sessions")

settings.configure(
    SECRET_KEY="only for a test",
    ALLOWED_HOSTS=["localhost", "127.0.0.1"],
    ROOT_URLCONF=__name__,
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "provider.sqlite"}},
    INSTALLED_APPS=[*(f"django.contrib.{each}" for each in APPS), "oauth2_provider"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "OPTIONS": {
                "loaders": [
                    ("django.template.loaders.locmem.Loader", {"registration/login.html": LOGIN})
                ]
            },
        }
    ],
    OAUTH2_PROVIDER={
        "OIDC_ENABLED": True,
        "PKCE_REQUIRED": True,
        "OIDC_RSA_PRIVATE_KEY": JWK.generate(kty="RSA").export_to_pem(True, None).decode(),
        "OAUTH2_VALIDATOR_CLASS": f"{__name__}.Validator",
        "SCOPES": dict.fromkeys(("openid", "email", "profile", "groups"), ""),
    },
)
django.setup()

from django.contrib.auth.models import User  # noqa: E402 - These need the settings.
from django.contrib.auth.views import LoginView  # noqa: E402
from django.urls import include, path  # noqa: E402
from oauth2_provider.models import Application  # noqa: E402
from oauth2_provider.oauth2_validators import OAuth2Validator  # noqa: E402


class Validator(OAuth2Validator):
    oidc_claim_scope = OAuth2Validator.oidc_claim_scope | {"groups": "groups"}

    def get_additional_claims(self, request):
        return PEOPLE[request.user.username]


urlpatterns = [
    path("accounts/login/", LoginView.as_view()),
    path("o/", include("oauth2_provider.urls")),
]

call_command("migrate", verbosity=0)
for name in PEOPLE:
    User.objects.create_user(name, password="a password")
Application.objects.create(
    client_id="desk",
    client_secret="the desk's secret",
    client_type="confidential",
    authorization_grant_type="authorization-code",
    redirect_uris=os.environ["CALLBACK"],
    algorithm="RS256",
    skip_authorization=True,
)
call_command("runserver", f"127.0.0.1:{sys.argv[-1]}", use_reloader=False)
