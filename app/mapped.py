"""Messages between processes whose large arrays cross as mapped files, not as pickled bytes."""

import io
import pickle
import uuid
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

_SMALLEST_MAPPED = 1 << 16


class Post:
    """One process's end of the exchange, which keeps its arrays in `folder`.

    An array that arrived as a mapped file is sent on by name, so a scan is written once however
    many requests use it. The `owner` deletes each file when it drops the last array that maps it.
    """

    def __init__(self, folder: Path, owner: bool) -> None:
        self._folder = folder
        self._owner = owner
        self._arrays: weakref.WeakValueDictionary[str, np.ndarray] = weakref.WeakValueDictionary()
        self._names: dict[int, str] = {}

    def pack(self, message: object) -> bytes:
        """The message must be kept alive until the other side has unpacked it."""
        packed = io.BytesIO()
        pickler = pickle.Pickler(packed, pickle.HIGHEST_PROTOCOL)
        pickler.persistent_id = self._name_of  # type: ignore[method-assign]
        pickler.dump(message)
        return packed.getvalue()

    def unpack(self, packed: bytes) -> Any:
        unpickler = pickle.Unpickler(io.BytesIO(packed))
        unpickler.persistent_load = self._array_named  # type: ignore[method-assign]
        return unpickler.load()

    def _name_of(self, value: object) -> str | None:
        if not isinstance(value, np.ndarray) or value.dtype.hasobject:
            return None
        if value.nbytes < _SMALLEST_MAPPED:
            return None
        if id(value) not in self._names:
            name = f"{uuid.uuid4().hex}.npy"
            np.save(self._folder / name, value, allow_pickle=False)
            self._remember(name, value)
        return self._names[id(value)]

    def _array_named(self, name: str) -> np.ndarray:
        array = self._arrays.get(name)
        if array is None:
            # Copy on write: libraries that insist on writable input cannot alter the file.
            array = np.asarray(np.load(self._folder / name, mmap_mode="c"))
            self._remember(name, array)
        return array

    def _remember(self, name: str, array: np.ndarray) -> None:
        self._arrays[name] = array
        self._names[id(array)] = name
        weakref.finalize(array, self._forget, id(array), name).atexit = False

    def _forget(self, identity: int, name: str) -> None:
        self._names.pop(identity, None)
        if self._owner:
            # Windows keeps a file that is still mapped; the folder goes when the window closes.
            with suppress(OSError):
                (self._folder / name).unlink()
