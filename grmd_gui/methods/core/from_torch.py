"""A trained PyTorch network as steps, which rank and are saved without PyTorch."""

from typing import Any

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.errors import InputError
from grmd_gui.methods.core.steps import Function, Linear, Steps

_FUNCTIONS = {"ReLU": "relu", "Tanh": "tanh", "Sigmoid": "sigmoid", "Softmax": "softmax"}
_IDLE = ("Dropout", "Identity")  # once training is over


def from_torch(network: Any) -> Steps:
    """The steps that compute what `network` does in evaluation mode.

    Parameters
    ----------
    network : torch.nn.Module
        A `Linear`, `BatchNorm1d`, `ReLU`, `Tanh`, `Sigmoid`, `Softmax` or `Dropout` layer, or a
        `Sequential` of them.
    """
    kind = type(network).__name__
    if kind == "Sequential":
        return tuple(step for layer in network for step in from_torch(layer))
    if kind == "Linear":
        bias = None if network.bias is None else _array(network.bias)
        return (Linear(_array(network.weight).T, bias),)
    if kind == "BatchNorm1d" and network.track_running_stats:
        scale = 1 / np.sqrt(_array(network.running_var) + network.eps)
        shift = np.zeros_like(scale)
        if network.affine:
            scale, shift = scale * _array(network.weight), _array(network.bias)
        return (Linear(np.diag(scale), shift - scale * _array(network.running_mean)),)
    if kind in _FUNCTIONS:
        return (Function(_FUNCTIONS[kind]),)
    if kind in _IDLE:
        return ()
    known = ", ".join(["Sequential", "Linear", "BatchNorm1d", *_FUNCTIONS, *_IDLE])
    raise InputError(
        f"A {kind} has no steps. These do: {known}. For any other network, save its embeddings "
        "and give them to --add."
    )


def _array(tensor: Any) -> Array:
    return tensor.detach().cpu().double().numpy().copy()
