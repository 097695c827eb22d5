"""Rasa's `oauth:` block, with which an Azure model is called under Entra ID in place of a key."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

_CREDENTIALS = {
    "azure_entra_id_client_secret": ("ClientSecretCredential", ("tenant_id", "client_id", "client_secret")),
    "azure_entra_id_client_certificate": ("CertificateCredential", ("tenant_id", "client_id", "certificate_path")),
    "azure_entra_id_default": ("DefaultAzureCredential", ()),
}
"""By `type`: the class in azure-identity, and the keys that it needs."""
_AZURE_NAMES = {"authority_host": "authority", "certificate_password": "password"}


def token_provider(oauth: Any) -> Callable[[], str]:
    """A function that gives a fresh bearer token. A block that cannot be used is a `ValueError`."""
    if not isinstance(oauth, Mapping) or str(oauth.get("type")) not in _CREDENTIALS:
        raise ValueError(f'"oauth" needs a "type", one of {", ".join(_CREDENTIALS)}')
    class_name, required = _CREDENTIALS[oauth["type"]]
    if missing := [key for key in ("scopes", *required) if not oauth.get(key)]:
        raise ValueError(f'"oauth" needs "{missing[0]}"; add it')
    scopes = [oauth["scopes"]] if isinstance(oauth["scopes"], str) else oauth["scopes"]
    options = {_AZURE_NAMES.get(key, str(key)): oauth[key] for key in oauth.keys() - {"type", "scopes"}}
    try:
        identity = import_module("azure.identity")
        provider: Callable[[], str] = identity.get_bearer_token_provider(
            getattr(identity, class_name)(**options), *scopes
        )
    except ImportError:
        raise ValueError('"oauth" needs a package; run `pip install azure-identity`') from None
    except (OSError, TypeError) as error:
        raise ValueError(f'"oauth" cannot be used as it is written ({error})') from None
    return provider
