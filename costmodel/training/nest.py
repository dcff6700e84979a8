"""One generated loop nest, and the sizes at which to time it."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field

SIZES = ("ni", "nj", "nk", "nl")
ELEMENT_BYTES = {"float": 4, "double": 8, "int": 4, "unsigned": 4}
LEAST_SIZE = 8
MOST_BYTES = 192 << 20
MOST_ITERATIONS = 2e9
SIZE_LISTS = 9


@dataclass
class Array:
    name: str
    element: str
    extents: list[str]
    is_flat: bool

    def at(self, subscripts: Sequence[str]) -> str:
        if not self.is_flat:
            return self.name + "".join(f"[{each}]" for each in subscripts)
        offset = subscripts[0]
        for extent, subscript in zip(self.extents[1:], subscripts[1:], strict=True):
            offset = f"({offset}) * {extent} + {subscript}"
        return f"{self.name}[{offset}]"

    def declaration(self) -> str:
        shown = [" * ".join(self.extents)] if self.is_flat else self.extents
        return f"{self.element} {self.name}" + "".join(f"[{each}]" for each in shown)

    def count(self, sizes: dict[str, int]) -> int:
        return math.prod(sizes[extent] for extent in self.extents)


@dataclass
class Nest:
    element: str
    is_flat: bool
    # By counter: the size that bounds it.
    extents: dict[str, str] = field(default_factory=dict)
    arrays: list[Array] = field(default_factory=list)
    clauses: str = ""
    body: str = ""
    # Of a serial loop around it.
    steps: int = 1

    def add_counters(self, counters: Sequence[str]) -> None:
        self.extents.update({counter: f"n{counter}" for counter in counters})

    def add_array(self, counters: Sequence[str], element: str = "") -> Array:
        extents = [self.extents[counter] for counter in counters]
        name = f"a{len(self.arrays)}"
        self.arrays.append(Array(name, element or self.element, extents, self.is_flat))
        return self.arrays[-1]

    def fresh(self, counters: Sequence[str]) -> str:
        """An element of a new array."""
        return self.add_array(counters).at(counters)

    def loop(self, counter: str, body: str, margin: int = 0) -> str:
        end = self.extents[counter] + (f" - {margin}" if margin else "")
        return f"for (int {counter} = {margin}; {counter} < {end}; {counter}++) {{\n{body}\n}}"

    def loops(self, counters: Sequence[str], body: str, margin: int = 0) -> str:
        for counter in reversed(counters):
            body = self.loop(counter, body, margin)
        return body

    def source(self) -> str:
        parameters = [f"int {size}" for size in SIZES] + [a.declaration() for a in self.arrays]
        arguments = [f"sizes[{n}]" for n in range(len(SIZES))]
        arguments += [f"arrays[{n}]" for n in range(len(self.arrays))]
        code = f"#pragma omp parallel for {self.clauses}\n{self.body}"
        if self.steps > 1:
            code = f"for (int step = 0; step < {self.steps}; step++) {{\n{code}\n}}"
        return (
            f"#include <tgmath.h>\ntypedef {self.element} Number;\n"
            f"static double nest({', '.join(parameters)}) {{\n"
            f"Number total = 0;\n{code}\nreturn total;\n}}\n"
            "double run(const int *sizes, void **arrays) {\n"
            f"return nest({', '.join(arguments)});\n}}\n"
        )

    def size_lists(self, chance: random.Random) -> list[dict[str, int]]:
        """From tiny to huge, and more of the large ones, in shapes from cubes to slivers."""
        lists = []
        for number in range(SIZE_LISTS):
            skew = chance.choice([0.2, 0.2, 0.2, 1, 3])
            shape = {size: math.exp(chance.uniform(-skew, skew)) for size in SIZES}
            least, most = math.log(LEAST_SIZE), math.log(self._largest_scale(shape))
            share = ((number + chance.random()) / SIZE_LISTS) ** 0.6
            sizes = _scaled(shape, math.exp(least + share * (most - least)))
            if chance.random() < 0.2:
                sizes = {size: 1 << int(math.log2(value)) for size, value in sizes.items()}
            lists.append(sizes)
        return sorted(lists, key=self._iterations)

    def _iterations(self, sizes: dict[str, int]) -> int:
        return math.prod(sizes[size] for size in self.extents.values())

    def _largest_scale(self, shape: dict[str, float]) -> float:
        scale = 1e8
        while True:
            sizes = _scaled(shape, scale)
            held = sum(ELEMENT_BYTES[a.element] * a.count(sizes) for a in self.arrays)
            if held <= MOST_BYTES and self._iterations(sizes) <= MOST_ITERATIONS:
                return scale
            scale *= 0.95


def _scaled(shape: dict[str, float], scale: float) -> dict[str, int]:
    return {
        size: min(max(round(scale * each), LEAST_SIZE), 1 << 30) for size, each in shape.items()
    }
