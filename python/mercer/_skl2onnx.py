"""Splices the graph that `to_onnx` makes into one of skl2onnx's, under skl2onnx's conventions."""

from __future__ import annotations

import json
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper, version_converter
from skl2onnx import update_registered_converter
from skl2onnx.common import data_types
from sklearn.base import is_classifier, is_outlier_detector

from mercer import _mercer
from mercer._export import model_to_write
from mercer._raw_input import input_names

# The operator sets from which mercer's graphs hold, without inputs of strings and with them.
_OLDEST_SET, _OLDEST_SET_WITH_STRINGS = 13, 19
_OPTIONS = {"zipmap": True, "raw_scores": False}


def declare_outputs(model: Any, scope: Any, inputs: list[Any]) -> list[Any]:
    """The outputs that skl2onnx gives scikit-learn's estimators of the same kind."""
    # skl2onnx reads options only for the classes that it knows.
    alias = f"Mercer{type(model).__name__}"
    update_registered_converter(type(model), alias, shape_outputs, convert, options="passthrough")
    options = scope.get_options(model, dict(_OPTIONS))
    if any(name not in _OPTIONS or value not in (True, False) for name, value in options.items()):
        raise ValueError(
            f"mercer takes the options {list(_OPTIONS)}, as True or False, not {options}"
        )
    numbers = data_types.FloatTensorType
    if not is_classifier(model) and not is_outlier_detector(model):
        return [scope.declare_local_variable("variable", numbers())]
    fitted = _fitted(model)
    is_text = any(isinstance(label, str) for label in fitted.classes)
    label = data_types.StringTensorType if is_text else data_types.Int64TensorType
    outputs = {"label": label([None]), "probabilities": numbers()}
    if is_outlier_detector(model):
        outputs = {"label": label([None]), "scores": numbers()}
    elif fitted.has_probabilities and options == _OPTIONS:
        maps = data_types.SequenceType(data_types.DictionaryType(label([None]), numbers()))
        outputs = {"output_label": label([None]), "output_probability": maps}
    return [scope.declare_local_variable(name, kind) for name, kind in outputs.items()]


def shape_outputs(operator: Any) -> None:
    """The numbers that come out are float64 if any that go in are, and otherwise float32."""
    output, model = operator.outputs[-1], operator.raw_operator
    if isinstance(output.type, data_types.SequenceType):
        return
    if _is_prepare(model):
        width: int | None = len(model.get_feature_names_out())
    else:
        width = None if is_classifier(model) else len(_fitted(model).intercepts())
    is_double = any(_element(each) == TensorProto.DOUBLE for each in operator.inputs)
    kind = data_types.DoubleTensorType if is_double else data_types.FloatTensorType
    output.type = kind([None, width])


def convert(scope: Any, operator: Any, container: Any) -> None:
    """Adds the estimator's own graph, which computes in float64 whatever its input is."""
    model, writer = operator.raw_operator, _Writer(scope, container)
    own, known = _graph_and_column_names(model)
    metadata = {entry.key: entry.value for entry in own.metadata_props}
    columns = _Columns(writer, operator.inputs, known)
    inputs = {
        each.name: columns.numbers(json.loads(metadata["columns"]))
        if each.name == "X"
        else columns.strings(each.doc_string)
        for each in own.graph.input
    }
    found = writer.splice(_for_operator_set(own, container.target_opset_onnx), inputs)
    *labels, last = operator.outputs
    for label in labels:
        writer.cast(found["label"], _element(label), label.full_name)
    values = found.get("prediction") or found["scores"]
    if is_classifier(model):
        classes = _fitted(model).classes
        if "probabilities" in found and not scope.get_options(model, dict(_OPTIONS))["raw_scores"]:
            values = found["probabilities"]
        elif len(classes) == 2:
            values = writer.apply("Concat", [writer.apply("Neg", [values]), values], axis=1)
    if not isinstance(last.type, data_types.SequenceType):
        writer.cast(values, _element(last), last.full_name)
        return
    keys = (
        {"classlabels_strings": json.loads(metadata["classes"])}
        if _element(labels[0]) == TensorProto.STRING
        else {"classlabels_int64s": [int(label) for label in classes]}
    )
    single = writer.cast(values, TensorProto.FLOAT)
    container.add_node("ZipMap", [single], [last.full_name], op_domain="ai.onnx.ml", **keys)


def _is_prepare(model: Any) -> bool:
    return hasattr(model, "_preparation_to_onnx")


def _fitted(model: Any) -> _mercer.Model:
    return model_to_write(model, "skl2onnx", "of a search over pipelines, convert best_estimator_")


def _graph_and_column_names(model: Any) -> tuple[Any, list[str]]:
    """The model's graph, and the names that it gives to the columns of its training rows."""
    if _is_prepare(model):
        graph, names = model._preparation_to_onnx()
        return onnx.load_from_string(graph), names
    fitted = _fitted(model)
    return onnx.load_from_string(_mercer.to_onnx(fitted, False, None)), input_names(fitted)


def _for_operator_set(own: Any, wanted: int) -> Any:
    if wanted < _OLDEST_SET_WITH_STRINGS and any(each.name != "X" for each in own.graph.input):
        raise ValueError(
            f"columns of categories need target_opset={_OLDEST_SET_WITH_STRINGS} or later, in "
            f"which strings can be compared, not {wanted}"
        )
    if wanted >= _OLDEST_SET:
        return own
    own.opset_import[0].version = _OLDEST_SET
    try:
        return version_converter.convert_version(own, wanted)
    except RuntimeError as error:
        raise ValueError(
            f"onnx {onnx.__version__} cannot convert this model to target_opset={wanted}; use "
            f"{_OLDEST_SET} or later, or upgrade onnx"
        ) from error


def _element(variable: Any) -> int:
    return int(variable.type.to_onnx_type().tensor_type.elem_type)


class _Writer:
    """Adds nodes and constants to skl2onnx's graph, under names that it does not have yet."""

    def __init__(self, scope: Any, container: Any) -> None:
        self._scope, self._container = scope, container

    def apply(self, operator: str, inputs: list[str], output: str = "", **attributes: Any) -> str:
        output = output or self._new_name(operator)
        self._container.add_node(operator, inputs, [output], **attributes)
        return output

    def cast(self, tensor: str, element: int, output: str = "") -> str:
        return self.apply("Cast", [tensor], output, to=element)

    def constant(self, values: Any) -> str:
        name = self._new_name("constant")
        self._container.initializers.append(numpy_helper.from_array(np.asarray(values), name))
        return name

    def splice(self, own: Any, inputs: dict[str, str]) -> dict[str, str]:
        """Adds the graph `own`, fed by `inputs`, and gives the new name of each of its tensors."""
        names = dict(inputs)
        for tensor in own.graph.initializer:
            old, tensor.name = tensor.name, self._new_name("constant")
            names[old] = tensor.name
            self._container.initializers.append(tensor)
        for node in own.graph.node:
            attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
            fed = [names[name] for name in node.input]
            names[node.output[0]] = self.apply(node.op_type, fed, **attributes)
        return {each.name: names[each.name] for each in own.graph.output}

    def _new_name(self, what: str) -> str:
        return str(self._scope.get_unique_variable_name(f"mercer_{what}"))


class _Columns:
    """The columns that reach an estimator: one tensor of them all, or from a frame one for each."""

    def __init__(self, writer: _Writer, variables: list[Any], known: list[str]) -> None:
        self._writer, self._variables, self._known = writer, variables, known

    def numbers(self, names: list[str]) -> str:
        """The columns of these `names`, or all if there are none, side by side as float64."""
        if not names or (names == self._known and len(self._variables) == 1):
            found = [(each.raw_name, each, each.full_name) for each in self._variables]
        else:
            found = [(name, *self._find(name)) for name in names]
        for name, variable, _ in found:
            if _element(variable) == TensorProto.STRING:
                raise ValueError(
                    f"column {name!r} comes as strings, and the graph takes it as numbers; give a "
                    "date as its days since 1970"
                )
        doubles = [self._writer.cast(tensor, TensorProto.DOUBLE) for _, _, tensor in found]
        return self._writer.apply("Concat", doubles, axis=1)

    def strings(self, name: str) -> str:
        """The column `name` as a vector of strings."""
        (variable, tensor), writer = self._find(name), self._writer
        if _element(variable) == TensorProto.BOOL:
            words = writer.constant(np.array(["False", "True"], dtype=object))
            tensor = writer.apply("Gather", [words, writer.cast(tensor, TensorProto.INT64)])
        strings = writer.cast(tensor, TensorProto.STRING)
        return writer.apply("Reshape", [strings, writer.constant(np.array([-1], np.int64))])

    def _find(self, name: str) -> tuple[Any, str]:
        """The variable that holds a column, by name or else by position, and its tensor."""
        variables, at = self._variables, self._known.index(name)
        named = [each for each in variables if each.raw_name == name]
        if named or (len(variables) == len(self._known) > 1):
            variable = named[0] if named else variables[at]
            return variable, variable.full_name
        if len(variables) > 1:
            given = [each.raw_name for each in variables]
            raise ValueError(f"the model was trained on a column {name!r}, and is given {given}")
        position = self._writer.constant(np.array([at], np.int64))
        return variables[0], self._writer.apply(
            "Gather", [variables[0].full_name, position], axis=1
        )
