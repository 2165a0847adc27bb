"""Models on the Hugging Face hub, as folders on this computer.

transformers is only ever given such a folder. Given a name, it may ask the hub to convert pickled
weights, even when told to stay offline.
"""

from pathlib import Path, PurePosixPath

from grmd_gui.common.errors import InputError
from grmd_gui.features import checkpoints


def snapshot(repository: str, revision: str = "") -> Path | None:
    """The folder of what has been downloaded; its name is the commit. Uses no network."""
    try:
        from huggingface_hub import try_to_load_from_cache

        for name in ("config.json", checkpoints.MODULES):
            file = try_to_load_from_cache(repository, name, revision=revision or None)
            if isinstance(file, str):
                return Path(file).parent
    except (ImportError, ValueError):  # no neural extra, or not a repository's name
        pass
    return None


def download(repository: str, revision: str = "") -> Path:
    """Fetches what an encoder reads, and no pickle or code."""
    from huggingface_hub import HfApi, hf_hub_download
    from tqdm import tqdm

    class Silent(tqdm):
        def display(self, *arguments: object, **options: object) -> None:
            pass

    def fetch(name: str) -> Path:
        return Path(hf_hub_download(repository, name, revision=revision or None, tqdm_class=Silent))

    try:
        names = HfApi().list_repo_files(repository, revision=revision or None)
        folders = {PurePosixPath()}
        if checkpoints.MODULES in names:
            stages = checkpoints.modules(fetch(checkpoints.MODULES).parent)
            folders |= {PurePosixPath(stage["path"]) for stage in stages}
        files = [file for file in map(PurePosixPath, names) if file.parent in folders]
        # The main weights come last, so that an interrupted download never looks whole.
        files.sort(key=lambda file: (file.suffix == ".safetensors", -len(file.parts)))
        for file in files:
            if checkpoints.is_needed(file.name):
                fetch(str(file))
    except Exception as error:  # the hub's, its HTTP library's, or the disk's
        raise InputError(
            f"Cannot download {repository}: {' '.join(str(error).split())}\n"
            "Check the name and the connection, or name a folder that holds the model."
        ) from error
    folder = snapshot(repository, revision)
    if folder is None:
        raise InputError(f"{repository} has no config.json, so it is not a model for transformers.")
    return folder
