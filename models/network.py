"""A neural network with one hidden layer, small enough to run on every story inside a compiled loop."""

from typing import NamedTuple

import numpy as np

from tdtlab.compiled import borrowing_kernel
from tdtlab.interfaces import Floats


class Network(NamedTuple):
    """output = output_bias + output_weights . max(0, biases + inputs @ weights)"""

    weights: Floats
    biases: Floats
    output_weights: Floats
    output_bias: float


@borrowing_kernel
def evaluate(network: Network, inputs: Floats, hidden: Floats) -> float:
    """The output for one row of inputs. `hidden` is working space of the size of the biases."""
    weights, biases, output_weights, output = network
    for unit in range(len(hidden)):
        hidden[unit] = biases[unit]
    in_fours = len(inputs) // 4 * 4  # which stores each sum a quarter as often
    for k in range(0, in_fours, 4):
        values, rows = inputs[k : k + 4], weights[k : k + 4]
        a, b, c, d = values[0], values[1], values[2], values[3]
        for unit in range(len(hidden)):
            hidden[unit] += (a * rows[0, unit] + b * rows[1, unit]) + (c * rows[2, unit] + d * rows[3, unit])
    for k in range(in_fours, len(inputs)):
        value = inputs[k]
        for unit in range(len(hidden)):
            hidden[unit] += value * weights[k, unit]
    total = np.float32(0)
    for unit in range(len(hidden)):
        total += max(hidden[unit], np.float32(0)) * output_weights[unit]
    return output + float(total)
