"""The file of learned weights that `evidence` and `storylines` read, and that `tdtlab defaults train` writes."""

import functools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat, ValidationError

from tdtlab import storage
from tdtlab.errors import InputError, some
from tdtlab.interfaces import Parameter
from tdtlab.models.network import Network
from tdtlab.models.salience import Salience
from tdtlab.models.salient_method import SalientMethod

SHIPPED = Path(__file__).with_name("weights.json")
_Weight = Annotated[FiniteFloat, Field(gt=-1e30, lt=1e30)]
"""Networks run in 32 bits, where a much larger number is infinite."""


class StoredNetwork(BaseModel):
    """A `Network` as plain numbers, with each row of its weights under the name of that input."""

    weights: dict[str, list[_Weight]]
    biases: list[_Weight]
    output_weights: list[_Weight]
    output_bias: FiniteFloat

    @classmethod
    def of(cls, network: Network, inputs: Sequence[str]) -> StoredNetwork:
        def rounded(values: np.ndarray) -> list[float]:
            return [float(f"{value:.5g}") for value in values]

        return cls(
            weights=dict(zip(inputs, map(rounded, network.weights), strict=True)),
            biases=rounded(network.biases),
            output_weights=rounded(network.output_weights),
            output_bias=round(network.output_bias, 5),
        )


class Grouping(BaseModel):
    """The parameters with which `nearest-event` groups events into storylines."""

    theta: FiniteFloat
    length_power: FiniteFloat


class Weights(BaseModel):
    format: Literal[1] = 1
    networks: dict[str, StoredNetwork]
    storylines: Grouping
    trained_on: dict[str, str]
    """For each data set, the fingerprints of some of its stories, with spaces between."""


class LearnedMethod(SalientMethod):
    """A method that weighs its evidence with a network."""

    weights: Annotated[str | None, BeforeValidator(lambda path: path and _absolute(path))] = Parameter(
        None, "A file that `tdtlab defaults train` wrote, in place of the weights that come with tdtlab."
    )

    @property
    def salience(self) -> Salience:
        return Salience(name_weight=1.0, burstiness=0.2, idf_power=0.8, lead_weight=0.5, discounts_phrases=True)

    @property
    def digest(self) -> str:
        return storage.digest(self._content)

    def trained_on(self) -> frozenset[str]:
        return frozenset(" ".join(self.learned.trained_on.values()).split())

    @property
    def learned(self) -> Weights:
        return _parsed(self._content, self.weights)

    def network(self, name: str, inputs: tuple[str, ...]) -> Network:
        return _network(self._content, self.weights, name, inputs)

    @property
    def _content(self) -> bytes:
        if self.weights is None:
            return _shipped()
        try:
            return Path(self.weights).read_bytes()
        except OSError as error:
            raise InputError(f"cannot read the weights {self.weights}: {error.strerror}") from None


def _absolute(path: object) -> object:
    """A state must find the file again from another folder."""
    if str(path).casefold() == "none":
        return None
    return str(Path(path).expanduser().absolute()) if isinstance(path, str | os.PathLike) else path


@functools.cache
def _shipped() -> bytes:
    return SHIPPED.read_bytes()


@functools.lru_cache(maxsize=4)
def _parsed(content: bytes, path: str | None) -> Weights:
    try:
        return Weights.model_validate_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "its text"
        raise InputError(f"{path} is not a file from `tdtlab defaults train`. At {where}: {first['msg']}") from None


@functools.lru_cache(maxsize=8)
def _network(content: bytes, path: str | None, name: str, inputs: tuple[str, ...]) -> Network:
    """One instance serves all topics. The compiled loops check no bounds, so the shapes are checked here."""
    stored = _parsed(content, path).networks.get(name)
    if stored is None or stored.weights.keys() != set(inputs):
        raise InputError(f"{path} has no network {name} with the inputs {some(inputs)}. Train it again")
    rows = [stored.weights[each] for each in inputs]
    if {len(row) for row in (*rows, stored.output_weights)} != {len(stored.biases)}:
        raise InputError(f"in {path}, the lists of the network {name} differ in length")
    weights, biases, output = (np.array(part, np.float32) for part in (rows, stored.biases, stored.output_weights))
    return Network(weights, biases, output, stored.output_bias)
