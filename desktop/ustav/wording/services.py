"""This module says what a user needs in order to use a service."""

from ustav.wording.language import tr


def what_it_needs(name: str) -> str:
    paid_apart = tr(
        "It needs a key and a balance, paid with a card from outside "
        "Russia. A subscription to its chat does not include these."
    )
    return {
        "openai": paid_apart,
        "anthropic": paid_apart,
        "gigachat": tr(
            "It needs a Sber ID, a key and the certificate of the Russian Ministry of Digital Development."
        ),
        "yandex": tr(
            "It needs a Yandex Cloud account with payment set up, a key, and the ID of a folder there."
        ),
        "gemini": tr("It needs a Google account and a key, and is not offered in every country."),
        "openrouter": tr("One key gives many makers' models. Most of them need a balance."),
        "deepseek": tr("It needs an account, a key and a balance."),
        "mistral": tr("It needs an account and a key."),
    }.get(name, tr("It needs the address of a server that is running."))
