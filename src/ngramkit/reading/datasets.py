"""The texts of a Ray Dataset."""

from collections.abc import Iterator
from typing import Any

from ngramkit.errors import InputError


def is_ray_dataset(texts: object) -> bool:
    return type(texts).__module__.startswith("ray.data") and hasattr(texts, "map_batches")


def block_references(dataset: Any) -> Iterator[Any]:
    """In the Dataset's order, which Ray does not keep unless it is told to."""
    ordered = dataset.copy(dataset, _deep_copy=True)
    ordered.context.execution_options.preserve_order = True
    for bundle in ordered.iter_internal_ref_bundles():
        yield from bundle.block_refs


def block_column(reference: Any) -> Any:
    import ray

    block = ray.get(reference)
    names = list(getattr(block, "column_names", block.columns))
    if len(block) and len(names) != 1 and "text" not in names:
        raise InputError(
            f"the Dataset has the columns {', '.join(names)}; choose one with select_columns"
        )
    return block["text" if "text" in names else names[0]] if len(block) else []
