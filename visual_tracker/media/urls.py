"""Stream addresses, and how to show them without their passwords."""

import re

_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]*://"


def is_url(source: str) -> bool:
    return re.match(_SCHEME, source) is not None


def without_secrets(text: str) -> str:
    """The text with its address cut down to scheme, host and port, and nothing after that.

    Cameras take passwords before the host, in the path and in the query, and people do not escape them.
    """
    scheme = re.search(_SCHEME, text)
    if not scheme:
        return re.sub(r"(?<=\w):\S.*@", ":***@", text, flags=re.DOTALL)  # an address with a mistyped scheme
    login, _, rest = text[scheme.end() :].rpartition("@")
    # After a path or a query, an @ may be part of a password, and what follows it is then no host.
    host = None if re.search("[/?]", login) else re.match(r"([\w.-]+|\[[\w:]+\])(:\d+)?(?=[/?]|$)", rest)
    return f"{text[: scheme.end()]}{host[0] + '/' if host else ''}***"
