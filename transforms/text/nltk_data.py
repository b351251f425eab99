"""NLTK's data, which states no licence and so is downloaded by the user, never shipped."""

from transforms.errors import GistmillError


def has_nltk_data(resource: str) -> bool:
    import nltk

    try:
        nltk.data.find(resource)
    except LookupError:
        return False
    return True


def require_nltk_data(user: str, *resources: str) -> None:
    if missing := [resource for resource in resources if not has_nltk_data(resource)]:
        raise GistmillError(
            f"{user} needs NLTK's data, which lacks {', '.join(missing)} here.\n"
            "Run `gistmill download` once, or set NLTK_DATA to a folder that holds it."
        )
