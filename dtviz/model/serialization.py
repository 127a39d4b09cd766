"""Conversion between a tree and its JSON records."""

from dataclasses import fields
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from dtviz.criteria import CRITERIA
from dtviz.data import Column, Schema, Target
from dtviz.i18n import gettext
from dtviz.model import json_format as records
from dtviz.model import routing
from dtviz.model.custom_criterion import create_custom_criterion, raise_unavailable
from dtviz.model.frontier import NodeStats
from dtviz.model.json_format import decode_value, encode_value
from dtviz.model.params import J48Params, TreeParams
from dtviz.model.routing import SplitArrays
from dtviz.model.stopping import StopReason
from dtviz.model.structure import MAX_TREE_BYTES, TreeStructure, estimate_tree_bytes
from dtviz.model.summary import TrainingSummary
from dtviz.model.topology import TreeTopology

_MAX_FLOAT = float(np.finfo(float).max)  # JSON has no infinity
_DECODING_ERRORS = ValueError, TypeError, LookupError, ArithmeticError, RecursionError, OSError


def encode_tree(tree: TreeStructure) -> str:
    """Return the JSON of a tree. Only the nodes in use are written."""
    tree = tree.detach_data()
    schema, summary = tree.schema, tree.training_summary
    features = [
        records.FeatureRecord(
            encode_value(column.name),
            column.feature_type,
            tuple(map(encode_value, column.categories)),
            column.is_ordered,
            records.encode_timezone(column.timezone),
            column.frequency,
            min(scale, _MAX_FLOAT),
        )
        for column, scale in zip(schema.columns, summary.feature_scales.tolist(), strict=True)
    ]
    classes = list(map(encode_value, tree.classes))
    target = records.TargetRecord(
        encode_value(schema.target.name), classes, summary.class_sizes.tolist()
    )
    params = {field.name: getattr(tree.params, field.name) for field in fields(tree.params)}
    params |= {name: min(v, _MAX_FLOAT) for name, v in params.items() if isinstance(v, float)}
    params["criterion"] = tree.params.criterion.name
    document = records.TreeRecord(
        records.FORMAT_NAME,
        records.FORMAT_VERSION,
        features,
        schema.has_feature_names,
        target,
        records.ParamsRecord(**params),
        _encode_nodes(tree),
    )
    return msgspec.json.encode(document, enc_hook=lambda scalar: scalar.item()).decode()


def _encode_nodes(tree: TreeStructure) -> list[records.NodeRecord]:
    stats, topology, ids = tree.stats, tree.topology, np.sort(tree.ids)
    arrays = (stats.row_count, stats.weight, stats.value, stats.impurity, topology.share)
    names = [reason.name for reason in StopReason]
    return [
        records.NodeRecord(id, *numbers, names[stop], _encode_split(tree, id))  # type: ignore[call-arg]
        for id, stop, *numbers in zip(
            ids.tolist(),
            *(array[ids].tolist() for array in (topology.stop_reason, *arrays)),
            strict=True,
        )
    ]


def _encode_split(tree: TreeStructure, id: int) -> records.AnySplitRecord | None:
    splits, summary, first = tree.splits, tree.training_summary, tree.topology.first_child.item(id)
    if not (branch_count := splits.branch_count.item(id)):
        return None
    children = list(range(first, first + branch_count))
    common = children, summary.gains.item(id), summary.missing_row_counts.item(id)
    feature = splits.feature_index.item(id)
    bounds = splits.threshold.item(id), min(splits.margin.item(id), _MAX_FLOAT)
    match splits.split_type[id]:
        case routing.THRESHOLD:
            return records.ThresholdRecord(*common, feature, *bounds)
        case routing.MULTIWAY:
            return records.MultiwayRecord(*common, feature)
        case routing.SUBSET:
            return records.SubsetRecord(*common, feature, splits.get_subsets(id))
    return records.LinearRecord(*common, splits.coefficients[id].tolist(), *bounds)


def decode_tree[T: TreeStructure](text: str | bytes, tree_class: type[T]) -> T:
    """Parse and validate the JSON of a tree."""
    if not isinstance(text, str | bytes):
        message = gettext("Pass the JSON text, as in Path(name).read_text(), not a {type}.")
        raise TypeError(message.format(type=type(text).__name__))
    try:
        data = (text.encode() if isinstance(text, str) else text).removeprefix(b"\xef\xbb\xbf")
        header = msgspec.json.decode(data, type=records.HeaderRecord)
        _require_valid(header.format == records.FORMAT_NAME, "format")
        if header.format_version <= records.FORMAT_VERSION:
            return _decode_document(msgspec.json.decode(data, type=records.TreeRecord), tree_class)
    except _DECODING_ERRORS as error:
        message = gettext("The text is damaged, or is not the JSON of a dtviz tree: {error}")
        raise ValueError(message.format(error=error)) from error
    message = gettext(
        "The tree has format_version {actual}, but this release of dtviz reads up to {supported}. "
        "Upgrade dtviz to load it."
    )
    raise ValueError(message.format(actual=header.format_version, supported=records.FORMAT_VERSION))


def _require_valid(condition: Any, path: str) -> None:
    if not condition:
        raise ValueError(gettext("Invalid value at `$.{path}`").format(path=path))


def _decode_document[T: TreeStructure](document: records.TreeRecord, tree_class: type[T]) -> T:
    schema = _decode_schema(document)
    nodes, class_count = document.nodes, len(schema.target.classes)
    ids = np.array([node.id for node in nodes])
    split_types = {type(node.split) for node in nodes}
    code_width = int(schema.category_counts.max()) * (records.SubsetRecord in split_types)
    coefficient_count = len(schema.columns) * (records.LinearRecord in split_types)
    size = int(ids.max()) + 1
    tree_bytes = estimate_tree_bytes(size, class_count + coefficient_count, code_width)
    _require_valid(
        tree_bytes <= MAX_TREE_BYTES and len(set(ids.tolist())) == len(ids), "nodes[].id"
    )

    topology = TreeTopology.create_leaves(
        np.zeros(size, np.intp), np.zeros(size, np.intp), np.zeros(size)
    )
    splits = SplitArrays.create_leaves(size, code_width, coefficient_count)
    stats = NodeStats(*np.zeros((2, size)), np.zeros((size, class_count or 1)), np.zeros(size))  # type: ignore[call-arg]
    scales = np.array([feature.scale for feature in document.features])
    summary = TrainingSummary(np.array(document.target.class_sizes), scales, *np.zeros((2, size)))
    child_ids = [0]
    for index, node in sorted(enumerate(nodes), key=lambda pair: pair[1].id):
        id, path = node.id, f"nodes[{index}]"
        _require_valid(len(node.value) == stats.value.shape[1], f"{path}.value")
        _require_valid(node.stop in StopReason.__members__, f"{path}.stop")
        stats.row_count[id], stats.weight[id] = node.row_count, node.weight
        stats.value[id], stats.impurity[id] = node.value, node.impurity
        topology.share[id], topology.stop_reason[id] = node.share, StopReason[node.stop]
        if split := node.split:
            _decode_split(split, id, splits, schema, f"{path}.split")
            first = split.children[0] if split.children else 0
            expected = list(range(first, first + splits.branch_count[id]))
            is_valid = split.children == expected and id < first <= size - len(expected)
            _require_valid(is_valid, f"{path}.split.children")
            topology.first_child[id], topology.parent[expected] = first, id
            topology.depth[expected] = topology.depth[id] + 1
            summary.gains[id], summary.missing_row_counts[id] = split.gain, split.missing_row_count
            child_ids += expected
    _require_valid(sorted(child_ids) == sorted(ids.tolist()), "nodes[].split.children")

    params = _decode_params(document.params, class_count)
    tree = tree_class(schema, params, topology, splits, stats, saved_summary=summary)
    with np.errstate(all="ignore"):  # a damaged number may overflow, and then fails its check
        _check_totals(tree)
    return tree


def _decode_schema(document: records.TreeRecord) -> Schema:
    columns = []
    for index, feature in enumerate(document.features):
        categories = tuple(map(decode_value, feature.categories))
        is_valid = len(set(categories)) == len(categories) * (feature.type == "category")
        _require_valid(is_valid, f"features[{index}].categories")
        _require_valid(bool(feature.frequency) == (feature.type == "period"), f"features[{index}]")
        zone = pd.Timestamp(0, tz=feature.timezone).tz
        if feature.frequency:
            pd.PeriodDtype(feature.frequency)  # raises if pandas does not know it
        name = decode_value(feature.name)
        columns.append(
            Column(name, feature.type, categories, zone, feature.frequency, feature.ordered)
        )
    _require_valid(len({column.name for column in columns}) == len(columns), "features[].name")
    classes = tuple(map(decode_value, document.target.classes))
    _require_valid(len(set(classes)) == len(classes) == len(document.target.class_sizes), "target")
    target = Target(decode_value(document.target.name), classes)
    return Schema(tuple(columns), target, document.has_feature_names)


def _decode_params(record: records.ParamsRecord, class_count: int) -> TreeParams:
    params = msgspec.structs.asdict(record)
    criterion = CRITERIA.get(record.criterion) or create_custom_criterion(
        record.criterion, raise_unavailable if class_count else None
    )
    _require_valid(criterion.is_regression == (not class_count), "params.criterion")
    is_valid = record.class_weights is None or len(record.class_weights) == class_count
    _require_valid(is_valid, "params.class_weights")
    params["criterion"] = criterion
    if record.min_cases is not None:
        return J48Params(**params)
    del params["min_cases"]
    return TreeParams(**params)


def _decode_split(
    record: records.AnySplitRecord, id: int, splits: SplitArrays, schema: Schema, path: str
) -> None:
    """Write one node's split into `splits`."""
    splits.branch_count[id] = 2
    if isinstance(record, records.ThresholdRecord | records.LinearRecord):
        splits.threshold[id], splits.margin[id] = record.threshold, record.margin
    if isinstance(record, records.LinearRecord):
        _require_valid(len(record.coefficients) == len(schema.columns), f"{path}.coefficients")
        types = {schema.columns[i].feature_type for i in np.flatnonzero(record.coefficients)}
        _require_valid(types == {"number"}, f"{path}.coefficients")
        splits.split_type[id], splits.coefficients[id] = routing.LINEAR, record.coefficients
        return
    _require_valid(record.feature < len(schema.columns), f"{path}.feature")
    splits.feature_index[id] = record.feature
    column = schema.columns[record.feature]
    category_count = len(column.categories)
    match record:
        case records.ThresholdRecord() if column.is_categorical:
            _require_valid(column.is_ordered and 0 <= record.threshold < category_count, path)
        case records.ThresholdRecord():
            column.decode_value(record.threshold)  # raises if it is no date that pandas can hold
        case records.MultiwayRecord():
            _require_valid(category_count, f"{path}.feature")
            splits.split_type[id], splits.branch_count[id] = routing.MULTIWAY, category_count
        case records.SubsetRecord(subsets=(first, second)):
            is_valid = sorted(first + second) == list(range(category_count))
            _require_valid(category_count and is_valid, f"{path}.subsets")
            splits.split_type[id] = routing.SUBSET
            splits.branch_codes[id, first], splits.branch_codes[id, second] = 1, 2


def _check_totals(tree: TreeStructure) -> None:
    """Detect a changed number: the children's weights and values must add up to the parent's."""
    stats, ids, children = tree.stats, tree.internal_ids, tree.ids[1:]
    weight, parents = stats.weight, tree.topology.parent[children]
    _require_valid(weight[0] > 0 and weight[ids].all(), "nodes[].weight")
    row_counts = np.bincount(parents, stats.row_count[children], tree.id_count)
    _require_valid(np.allclose(row_counts[ids], stats.row_count[ids]), "nodes[].row_count")
    _require_valid(not tree.topology.stop_reason[ids].any(), "nodes[].stop")
    shares_match = np.allclose(tree.topology.share[children], weight[children] / weight[parents])
    _require_valid(shares_match, "nodes[].share")
    totals = stats.value if tree.classes else stats.value * weight[:, None]
    if tree.classes:
        is_valid = totals.min() >= 0 and np.allclose(totals.sum(axis=1), weight, atol=0)
        _require_valid(is_valid and tree.class_sizes[totals[0] > 0].all(), "nodes[].value")
        if not tree.params.criterion.is_custom:
            impurity = tree.params.criterion.compute_impurity(totals.T)
            _require_valid(np.allclose(impurity, stats.impurity), "nodes[].impurity")
    sums, magnitudes = np.zeros((2, *totals.shape))
    np.add.at(sums, parents, totals[children])
    np.add.at(magnitudes, parents, abs(totals[children]))
    magnitudes += 0 if tree.classes else (weight * stats.impurity**0.5)[:, None]
    _require_valid((abs(sums - totals)[ids] <= 1e-6 * magnitudes[ids]).all(), "nodes[].value")
