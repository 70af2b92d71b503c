"""Values that are worked out once, and again only when what they follow from has changed."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

Owner = TypeVar("Owner")
Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")


def derived_from(
    inputs: Callable[..., object],
) -> Callable[[Callable[Concatenate[Owner, Arguments], Value]], Callable[Concatenate[Owner, Arguments], Value]]:
    """Keep a function's results for its first argument while `inputs` of that argument stays equal."""

    def decorate(
        compute: Callable[Concatenate[Owner, Arguments], Value],
    ) -> Callable[Concatenate[Owner, Arguments], Value]:
        kept: WeakKeyDictionary[Owner, tuple[object, dict[Hashable, Value]]] = WeakKeyDictionary()

        @wraps(compute)
        def recall(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
            current, call = inputs(owner), (args, *kwargs.items())
            if owner not in kept or kept[owner][0] != current:
                kept[owner] = current, {}
            results = kept[owner][1]
            if call not in results:
                results[call] = compute(owner, *args, **kwargs)
            return results[call]

        return recall

    return decorate
