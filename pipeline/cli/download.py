"""`gistmill download`"""

import os

import click

from pipeline.messages import say
from transforms.errors import GistmillError


@click.command(short_help="Fetch NLTK's data, for entities and punkt.")
def download() -> None:
    """Fetch the data that --method entities and --splitter punkt need, from NLTK's server.

    It goes to the folder that NLTK_DATA names, or else to NLTK's usual one, such as ~/nltk_data.
    """
    from nltk.downloader import Downloader, ErrorMessage

    from transforms.methods.tagging import RESOURCES
    from transforms.text.nltk_data import has_nltk_data

    # NLTK would pass over a NLTK_DATA that does not exist yet.
    named = os.environ.get("NLTK_DATA", "").split(os.pathsep)[0]
    downloader = Downloader(download_dir=named or None)
    for resource in (*RESOURCES, "tokenizers/punkt_tab/english/"):
        package = resource.split("/")[1]
        if has_nltk_data(resource):
            say(f"{package} is already installed.")
            continue
        say(f"Fetching {package} into {downloader.download_dir}")
        for message in downloader.incr_download(package, force=True):
            if isinstance(message, ErrorMessage):
                raise GistmillError(
                    f"NLTK could not fetch its data. {message.message}\nTry again, or copy the "
                    "folder nltk_data from another machine and set NLTK_DATA to it."
                )
