"""The named arrays in MAT, HDF5, NPZ and NPY files. Structs are flattened to dotted names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from grmd_gui.common.arrays import Matrix
from grmd_gui.common.errors import InputError, reading
from grmd_gui.common.limits import require_memory, unpacked_size
from grmd_gui.data.mat_check import check_mat
from grmd_gui.data.text import tidy

SUFFIXES = {".mat", ".h5", ".hdf5", ".hdf", ".npz", ".npy"}
PICKLE_SUFFIXES = {".pkl", ".pickle", ".p", ".pt", ".pth", ".joblib"}
PICKLE_REASON = (
    "Opening a pickle can run any code, so none is opened. Save plain arrays with numpy.savez."
)
Variables = dict[str, Matrix]


def read_variables(path: Path) -> Variables:
    """An array that is stored as a pickle is not read; its value is None."""
    suffix = path.suffix.lower()
    with reading(path, f"a {suffix} feature file"):
        if suffix in (".npy", ".npz"):
            return _numpy(path)
        import h5py

        return _hdf5(path) if suffix != ".mat" or h5py.is_hdf5(path) else _mat(path)


def shape_text(value: Matrix) -> str:
    return "×".join(map(str, value.shape))


def _numpy(path: Path) -> Variables:
    with path.open("rb") as file:
        start = file.read(2)
    if start.startswith(b"\x80"):
        raise InputError(f"{path} is a pickle. {PICKLE_REASON}")
    if start != b"PK":
        require_memory(path.stat().st_size, str(path))
        with path.open("rb") as file:
            return {path.stem: _unless_pickled(file)}
    import zipfile

    require_memory(unpacked_size(path), f"Unpacking {path}")
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith(".npy")]
        return {name.removesuffix(".npy"): _unless_pickled(archive.open(name)) for name in names}


def _unless_pickled(file: Any) -> Matrix | None:
    try:
        return np.lib.format.read_array(file, allow_pickle=False)
    except ValueError as error:
        if "allow_pickle" in str(error):
            return None
        raise


def _mat(path: Path) -> Variables:
    from scipy.io import loadmat

    check_mat(path)
    with path.open("rb") as file:
        contents = loadmat(file, simplify_cells=True)
    return dict(_flatten({k: v for k, v in contents.items() if not k.startswith("__")}, ""))


def _flatten(fields: dict[str, Any], prefix: str) -> Iterator[tuple[str, Matrix]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        elif hasattr(value, "toarray"):
            yield prefix + name, _intact(value)
        elif isinstance(value, np.ndarray):
            yield prefix + name, _cells(value.ravel()) if value.dtype == object else value


def _cells(cells: Any) -> Matrix:
    """A cell array as strings; a cell with several values has them joined by "|"."""
    return np.array(["|".join(map(tidy, np.ravel(cell)[:100].tolist())) for cell in cells])


def _hdf5(path: Path) -> Variables:
    import h5py

    with h5py.File(path, "r") as file:
        nodes: dict[str, Any] = {}
        file.visititems(nodes.__setitem__)
        arrays = {name: node for name, node in nodes.items() if isinstance(node, h5py.Dataset)}
        require_memory(sum(node.nbytes for node in arrays.values()), f"Unpacking {path}")
        if any(node.external or node.is_virtual for node in arrays.values()):
            raise InputError(f"{path} keeps its data in other files; save it as one file.")
        sparse = {name: node for name, node in nodes.items() if "MATLAB_sparse" in node.attrs}
        found = {name: _hdf5_sparse(node) for name, node in sparse.items()}
        for name, node in arrays.items():
            if not name.startswith("#") and name.rpartition("/")[0] not in sparse and node.shape:
                found[name] = _hdf5_array(node)
    return {name.replace("/", "."): value for name, value in found.items()}


def _hdf5_array(node: Any) -> Matrix:
    import h5py

    if "MATLAB_empty" in node.attrs:
        return np.empty(0)
    if h5py.check_string_dtype(node.dtype):
        return _cells(node[()].ravel())
    if h5py.check_ref_dtype(node.dtype):
        return _cells([_hdf5_array(node.file[reference]) for reference in node[()].ravel()])
    kind = tidy(node.attrs.get("MATLAB_class", ""))
    values = node[()].T if kind else node[()]  # MATLAB stores the axes reversed
    if kind == "char":
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in values])
    return values


def _hdf5_sparse(node: Any) -> Matrix:
    from scipy.sparse import csc_array

    starts = node["jc"][()].astype(np.int64)
    values, rows = (node[part][()] if part in node else np.empty(0) for part in ("data", "ir"))
    shape = int(node.attrs["MATLAB_sparse"]), len(starts) - 1
    return _intact(csc_array((values, rows.astype(np.int64), starts), shape))


def _intact(matrix: Matrix) -> Matrix:
    """SciPy's sparse routines trust their indices, and its own check skips an empty matrix."""
    matrix = matrix.tocsc()
    matrix.check_format(full_check=True)
    if (np.diff(matrix.indptr) < 0).any():
        raise ValueError("a sparse matrix in it is damaged")
    return matrix
