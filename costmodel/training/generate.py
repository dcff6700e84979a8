"""Makes loop nests that differ in depth, shape, strides and operations.

Inputs hold values near one, and no formula moves far from there, so nothing overflows or becomes
subnormal however often a nest runs.
"""

import random
from collections.abc import Callable, Sequence

from .nest import Nest

COUNTERS = "ijkl"


class Generator:
    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        element = chance.choices(["double", "float", "int"], [6, 4, 1])[0]
        self.nest = Nest(element, is_flat=chance.random() < 0.3)
        self.half = "1" if element == "int" else "(Number)0.5"

    def run(self) -> Nest:
        families: dict[Callable[[], str], int] = {
            self.elementwise: 16,
            self.stencil: 16,
            self.sums: 34,
            self.row_passes: 8,
            self.recurrence: 7,
            self.window: 4,
            self.reduction: 7,
            self.irregular: 8,
        }
        self.nest.body = self.chance.choices(list(families), list(families.values()))[0]()
        if self.odds(0.35):
            self.nest.steps = self.chance.choice([2, 3, 5, 10, 30])
        return self.nest

    def odds(self, share: float) -> bool:
        return self.chance.random() < share

    def counters(self, *weights: int) -> list[str]:
        depth = self.chance.choices(range(1, len(weights) + 1), weights)[0]
        self.nest.add_counters(COUNTERS[:depth])
        return list(COUNTERS[:depth])

    def shuffled(self, counters: Sequence[str], share: float) -> list[str]:
        return self.chance.sample(counters, len(counters)) if self.odds(share) else list(counters)

    def some_of(self, counters: Sequence[str]) -> list[str]:
        kept = [counter for counter in counters if self.odds(0.5)]
        return kept or [self.chance.choice(counters)]

    def operand(self, counters: Sequence[str]) -> str:
        used = self.some_of(counters) if self.odds(0.35) else counters
        return self.nest.fresh(self.shuffled(used, 0.25))

    def bent(self, value: str) -> str:
        """The value, or now and then something dearer that is made of it."""
        forms = {"{}": 60, f"{self.half} * {{}}": 18, "({0} > 1 ? {0} : 2 - {0})": 4}
        forms["(3 * {0} * {0} - {0} + 2)"] = 4
        forms["2 / ({0} * {0} + 1)"] = 5
        if self.nest.element != "int":
            forms["sqrt(fabs({}))"] = 3
            forms[self.chance.choice(["exp(-fabs({}))", "sin({})", "log(fabs({}) + 1)"])] = 4
        return self.chance.choices(list(forms), list(forms.values()))[0].format(value)

    def formula(self, operands: Sequence[str]) -> str:
        value = self.bent(operands[0])
        for operand in operands[1:]:
            value += f" {self.chance.choice('++-**')} {self.bent(operand)}"
        return value

    def store(self, target: str, value: str) -> str:
        return f"{target} {self.chance.choice(['=', '=', '+='])} {value};"

    def triangular(self, counter: str, outer: str, body: str) -> str:
        size = self.nest.extents[outer]
        first, end = self.chance.choice([("0", outer), (outer, size)])
        return f"for (int {counter} = {first}; {counter} < {end}; {counter}++) {{\n{body}\n}}"

    def elementwise(self) -> str:
        counters = self.counters(4, 6, 2, 1)
        statements = []
        for _ in range(self.chance.choice([1, 1, 1, 2])):
            target = self.nest.fresh(self.shuffled(counters, 0.15))
            operands = [self.operand(counters) for _ in range(self.chance.randint(0, 4))]
            value = self.formula(operands or [f"(Number)({' + '.join(counters)})"])
            statement = self.store(target, value)
            if operands and self.odds(0.1):
                statement = f"if ({operands[0]} > 1) {statement}"
            statements.append(statement)
        return self.nest.loops(counters, "\n".join(statements))

    def stencil(self) -> str:
        counters = self.counters(2, 5, 3)
        order = self.shuffled(counters, 0.1)
        reach = self.chance.choice([1, 1, 1, 2])
        terms: list[str] = []
        for _ in range(self.chance.choice([1, 1, 2, 3])):
            array = self.nest.add_array(order)
            for _ in range(self.chance.randint(2, 1 + 3 * len(counters))):
                moved = counters if self.odds(0.3) else [self.chance.choice(counters)]
                point = array.at(
                    [
                        f"{each} + {self.chance.randint(-reach, reach) if each in moved else 0}"
                        for each in order
                    ]
                )
                terms.append(f"{len(terms) + 2} * {point}" if self.odds(0.4) else point)
        statement = self.store(self.nest.fresh(order), self.bent(f"({' + '.join(terms)})"))
        return self.nest.loops(counters, statement, reach)

    def factors(self, free: Sequence[str], summed: Sequence[str]) -> list[str]:
        """Between them, they use every counter."""
        first = free if len(free) == 1 or self.odds(0.15) else free[:-1]
        groups = [[*first, *summed], [*summed, *free[len(first) :]]]
        if self.odds(0.15):
            groups.append(self.some_of([*free, *summed]))
        elif len(first) == len(free) and self.odds(0.3):
            groups.pop()
        return [self.nest.fresh(self.shuffled(group, 0.7)) for group in groups]

    def summand(self, free: Sequence[str], summed: Sequence[str]) -> str:
        factors = self.factors(free, summed)
        if self.odds(0.2):
            return self.bent(f"({self.formula(factors)})")
        return " * ".join([self.half, *factors] if self.odds(0.3) else factors)

    def sums(self) -> str:
        counters = self.counters(0, 9, 12, 3)
        split = len(counters) - (2 if len(counters) > 2 and self.odds(0.15) else 1)
        free, summed = counters[:split], counters[split:]
        uneven = self.chance.choice(counters[1:]) if self.odds(0.25) else None
        if uneven:
            self.nest.extents[uneven] = "ni"

        def loops(some: Sequence[str], body: str) -> str:
            for counter in reversed(some):
                is_uneven = counter == uneven
                body = (
                    self.triangular(counter, "i", body)
                    if is_uneven
                    else self.nest.loop(counter, body)
                )
            return body

        in_scalars = self.odds(0.35)
        before, inside, after = "", "", ""
        for number in range(self.chance.choice([1, 1, 1, 1, 2])):
            target = self.nest.fresh(self.shuffled(free, 0.1))
            total = f"sum{number}" if in_scalars else target
            value = self.summand(free, summed)
            if self.odds(0.15):
                value += " + " + self.summand(free, summed)
            if self.odds(0.08):
                inside += f"{total} = {value} < {total} ? {value} : {total};\n"
            else:
                inside += f"{total} += {value};\n"
            if in_scalars:
                before += f"Number {total} = 0;\n"
                after += self.store(target, self.bent(total))
            elif self.odds(0.6):
                before += f"{target} = {self.bent(self.operand(free)) if self.odds(0.5) else 0};\n"
        if len(free) > 1 and not in_scalars and self.odds(0.35):
            start = loops(free[-1:], before) if before else ""
            return loops(free[:-1], start + loops([*summed, free[-1]], inside))
        return loops(free, before + loops(summed, inside) + after)

    def row_passes(self) -> str:
        """Several inner loops, the later ones using a sum from the first."""
        counters = self.counters(0, 3, 1)
        outer, inner = counters[:-1], counters[-1]
        row = self.nest.fresh(self.shuffled(counters, 0.6))
        body = "Number sum = 0;\n"
        body += self.nest.loop(inner, f"sum += {self.formula([row, self.operand(counters)])};")
        body += f"\nsum = {self.bent('sum')} / {self.nest.extents[inner]};\n"
        for _ in range(self.chance.choice([1, 1, 2])):
            target = self.nest.fresh(self.shuffled(counters, 0.4))
            body += self.nest.loop(inner, self.store(target, self.formula([row, "sum"])))
        return self.nest.loops(outer, body)

    def recurrence(self) -> str:
        counters = self.counters(0, 4, 1)
        outer, inner = counters[:-1], counters[-1]
        body = ""
        for number in range(self.chance.choice([1, 1, 2])):
            order = self.shuffled(counters, 0.7)
            array = self.nest.add_array(order)
            earlier = array.at([f"{each} - 1" if each == inner else each for each in order])
            if self.odds(0.3):
                earlier = f"last{number}"
                body += f"Number {earlier} = 1;\n"
            inputs = [self.nest.fresh(order) for _ in range(self.chance.randint(1, 3))]
            carried = f"2 / ({earlier} * {earlier} + 1)" if self.odds(0.3) else f"{earlier} / 2"
            statement = f"{array.at(order)} = {carried} + {self.formula(inputs)};"
            if earlier.startswith("last"):
                statement += f"\n{earlier} = {array.at(order)};"
            body += self.nest.loop(inner, statement, 1)
        return self.nest.loops(outer, body)

    def window(self) -> str:
        counters = self.counters(2, 3)
        reach = self.chance.randint(1, 3)
        image = self.nest.add_array(counters).at([f"{each} + d{each}" for each in counters])
        weight = self.nest.add_array(counters).at([f"d{each} + {reach}" for each in counters])
        body = f"sum += {weight} * {self.bent(image)};"
        for each in reversed(counters):
            body = f"for (int d{each} = -{reach}; d{each} <= {reach}; d{each}++) {body}"
        body = f"Number sum = 0;\n{body}\n{self.nest.fresh(counters)} = sum;"
        return self.nest.loops(counters, body, reach)

    def reduction(self) -> str:
        counters = self.counters(4, 4, 1)
        operands = [self.nest.fresh(counters)]
        operands += [self.operand(counters) for _ in range(self.chance.randint(0, 2))]
        body = f"Number value = {self.formula(operands)};\n"
        if self.odds(0.3):
            body += f"{self.nest.fresh(counters)} = value;\n"
        is_sum = self.odds(0.7)
        self.nest.clauses = f"reduction({'+' if is_sum else 'max'}: total)"
        body += "total += value;" if is_sum else "total = value > total ? value : total;"
        return self.nest.loops(counters, body)

    def irregular(self) -> str:
        counters = self.counters(1, 1)
        index = self.nest.add_array(counters, "unsigned").at(counters)
        place = self.nest.add_array("i").at([f"{index} % ni"])
        own = self.nest.fresh(counters)
        kind = self.chance.choice(["gather", "gather", "scatter", "search"])
        if kind == "scatter":
            return self.nest.loops(counters, f"\n#pragma omp atomic\n{place} += {own};")
        if kind == "search":
            step = f"value = value / 2 + {self.bent(own)}; left >>= 2;"
            body = f"Number value = 0; unsigned left = {index};\nwhile (left > 0) {{ {step} }}\n"
            return self.nest.loops(counters, f"{body}{self.nest.fresh(counters)} = value;")
        update = f"sum += {self.formula([own, place])};"
        body = f"Number sum = 0;\n{self.nest.loops(counters[1:], update)}\n"
        return self.nest.loop("i", f"{body}{self.nest.fresh('i')} = sum;")
