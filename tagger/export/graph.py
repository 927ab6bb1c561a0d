"""Build an ONNX graph one operation at a time."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

_OPSET, _IR_VERSION = 17, 8

Shape = Sequence[int | str]


class Graph:
    def __init__(self, numbers: Iterator[int] | None = None) -> None:
        self._numbers = numbers or count()
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []
        self.size = 0  # of the constants, in bytes

    def body(self) -> "Graph":
        """A graph for use inside an operation of this one."""
        return Graph(self._numbers)

    def input(self, kind: type, shape: Shape, name: str = "") -> str:
        self._inputs.append(_described(name := name or self._name(), kind, shape))
        return name

    def output(self, value: str, kind: type, shape: Shape, name: str = "") -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name := name or self._name()]))
        self._outputs.append(_described(name, kind, shape))

    def constant(self, values: ArrayLike, name: str = "") -> str:
        array = np.asarray(values)
        self.size += array.nbytes
        self._constants.append(numpy_helper.from_array(array, name := name or self._name()))
        return name

    def apply(self, operation: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        """Inputs that are not names become constants."""
        return self.apply_many(1, operation, *inputs, **attributes)[0]

    def apply_many(
        self, outputs: int, operation: str, *inputs: str | ArrayLike, **attributes: Any
    ) -> list[str]:
        names = [self._name() for _ in range(outputs)]
        given = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self._nodes.append(helper.make_node(operation, given, names, **attributes))
        return names

    def include(self, serialised: bytes, **constants: ArrayLike) -> str:
        """Add a whole graph, with constants for some of its inputs. Return its output."""
        other = onnx.load_from_string(serialised).graph
        self._nodes += other.node
        self._constants += other.initializer
        self._inputs += [given for given in other.input if given.name not in constants]
        for name, values in constants.items():
            self.constant(values, name)
        return str(other.output[0].name)

    def finished(self) -> onnx.GraphProto:
        parts = self._inputs, self._outputs, self._constants
        return helper.make_graph(self._nodes, self._name(), *parts)

    def serialised(self, **metadata: str) -> bytes:
        opsets = [helper.make_opsetid("", _OPSET)]
        model = helper.make_model(self.finished(), opset_imports=opsets, ir_version=_IR_VERSION)
        helper.set_model_props(model, metadata)
        return bytes(model.SerializeToString())

    def _name(self) -> str:
        return f"tagger_{next(self._numbers)}"


def _described(name: str, kind: type, shape: Shape) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(
        name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), shape
    )
