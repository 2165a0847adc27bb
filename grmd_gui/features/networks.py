"""Loading and running Hugging Face models."""

from functools import lru_cache
from typing import Any

from grmd_gui.common.arrays import Array, Modality
from grmd_gui.common.errors import InputError

MAX_TOKENS = 256


def embed(modality: Modality, model: str, version: str, items: list[Any]) -> Array:
    """(len(items), p) float32. A new `version` reloads a model whose files have changed."""
    import torch

    prepare, network = _load(modality, model, version)
    if modality == "image":
        inputs = prepare(images=items, return_tensors="pt")
    else:
        length = min(MAX_TOKENS, prepare.model_max_length)
        inputs = prepare(
            items, padding=True, truncation=True, max_length=length, return_tensors="pt"
        )
    with torch.inference_mode():
        return _pooled(modality, network, inputs.to(network.device)).float().cpu().numpy()


def _pooled(modality: Modality, network: Any, inputs: Any) -> Any:
    if tower := getattr(network, f"get_{modality}_features", None):  # CLIP and its kin
        return tower(**inputs).pooler_output
    if network.config.is_encoder_decoder and modality == "text":
        network = network.get_encoder()
    states = network(**inputs).last_hidden_state
    if modality == "text":
        mask = inputs["attention_mask"][..., None]
        return (states * mask).sum(dim=1) / mask.sum(dim=1).clamp(min=1)
    if states.ndim == 4:  # a convolutional map
        return states.mean(dim=(2, 3))
    has_class_token = hasattr(getattr(network, "embeddings", None), "cls_token")
    return states[:, 0] if has_class_token else states.mean(dim=1)


@lru_cache(maxsize=3)
def _load(modality: Modality, model: str, version: str) -> tuple[Any, Any]:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    preparer = (
        transformers.AutoImageProcessor if modality == "image" else transformers.AutoTokenizer
    )
    for local in (True, False):  # a model that is already here needs no network
        options = {"local_files_only": local, "trust_remote_code": False}
        try:
            prepare = preparer.from_pretrained(model, **options)
            network = transformers.AutoModel.from_pretrained(
                model, use_safetensors=True, dtype=torch.float32, **options
            )
            break
        except Exception as error:
            if not local:
                cause = str(error).strip().partition("\n")[0]
                raise InputError(
                    f"Cannot load {model} as the {modality} encoder: {cause}"
                ) from error
    if modality == "text" and prepare.pad_token is None:
        prepare.pad_token = prepare.eos_token
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    return prepare, network.to(device).eval()
