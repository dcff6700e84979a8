"""Prints a C program that compares seeded affine nests, as scops, with their sequential result.

usage: random_nests.py SEED COUNT
"""

import random
import sys

ARRAYS = ["a", "b", "c"]


class Nest:
    """Each family makes the kind of nest that one transformation is for, or a near miss of it."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.type = self.pick("unsigned", "unsigned", "double")
        self.temporaries = 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def near(self, counter, probability=0.3):
        return counter + (self.pick(" - 1", " + 1") if self.chance(probability) else "")

    def mix(self, *values):
        """The result depends on the order of updates, and stays finite."""
        weights = ("3", "5", "7") if self.type == "unsigned" else ("0.125", "0.25", "0.1")
        return " + ".join(f"{self.pick(*weights)} * {value}" for value in values)

    def product(self, left, right):
        return f"{left} * {right}" if self.type == "unsigned" else f"0.001 * {left} * {right}"

    def temporary(self):
        self.temporaries += 1
        return f"t{self.temporaries}"

    def loop(self, counter, outer, body, triangular=0.5, descending=0.1):
        low, high = self.pick("0", "0", "1"), self.pick("n", "n", "n - 1", "m")
        if outer and self.chance(triangular):
            bound = self.pick(*outer) + self.pick("", " + 1")
            low, high = self.pick((low, bound), (bound, high))
        if self.chance(descending):
            return f"for (int {counter} = {high} - 1; {counter} >= {low}; {counter}--) {{ {body} }}"
        return f"for (int {counter} = {low}; {counter} < {high}; {counter}++) {{ {body} }}"

    def element(self, counters, array=None):
        row, column = (self.pick(*counters, *counters, "0") for _ in range(2))
        if len(counters) > 1 and self.chance(0.7):
            row, column = self.random.sample(counters, 2)
        if array is None and self.chance(0.2):
            return f"v[{self.near(row)}]"
        return f"{array or self.pick(*ARRAYS)}[{self.near(row, 0.15)}][{self.near(column, 0.15)}]"

    def tangle(self, counters=(), scalars=()):
        parts = []
        for _ in range(self.pick(1, 1, 2, 3) if counters else 1):
            if len(counters) < 2 or (len(counters) < 3 and self.chance(0.4)):
                counter = "ijk"[len(counters)]
                if not counters or self.chance(0.75):
                    body = self.tangle((*counters, counter), scalars)
                    parts.append(self.loop(counter, counters, body))
                    continue
            value = self.mix(self.element(counters), self.pick(self.element(counters), *scalars))
            if self.chance(0.2):
                scalars = (*scalars, self.temporary())
                parts.append(f"{self.type} {scalars[-1]} = {value};")
                continue
            target = self.pick(self.element(counters), self.element(counters), *scalars, "s")
            test = f"if ({self.pick(*counters)} < {self.pick('m', '5', *counters)}) "
            parts.append(
                f"{test if self.chance(0.15) else ''}{target} = {self.mix(target)} + {value};"
            )
        return " ".join(parts)

    def stencil(self):
        counters = self.pick(("i",), ("i", "j"), ("i", "j"))
        sweeps = []
        for _ in range(self.pick(1, 2, 2, 3)):

            def point(array, spread):
                index = [self.near(counter, spread) for counter in counters]
                return f"{array}[{index[0] if len(index) > 1 else 0}][{index[-1]}]"

            reads = [point(self.pick(*ARRAYS), 0.7) for _ in range(self.pick(2, 3))]
            body = f"{point(self.pick(*ARRAYS), 0)} = {self.mix(*reads, 'v[t]')};"
            if self.chance(0.2):
                body = f"{self.type} u = {reads[0]}; {body.replace('v[t]', 'u')}"
            for depth in reversed(range(len(counters))):
                body = self.loop(counters[depth], counters[:depth], body, 0.1, 0.05)
            sweeps.append(body)
        if self.chance(0.3):
            sweeps.append(self.loop("i", (), f"{self.pick(*ARRAYS)}[0][i] = v[t];"))
        nest = " ".join(sweeps)
        return (
            f"for (int t = 0; t < m; t++) {{ {nest} }}"
            if self.chance(0.8)
            else sweeps[0].replace("v[t]", "s")
        )

    def triangular_sum(self):
        left = self.pick("a", "b", "b") + self.pick("[i][k]", "[i][k]", "[k][i]")
        right = self.pick("a", "c") + self.pick("[k][j]", "[k][j]", "[j][k]")
        total = self.pick("a[i][j]", "a[i][j]", "w", "s")
        update = f"{total} -= {self.product(left, right)};"
        if self.chance(0.2):
            update += f" c[k][j] += {self.product('b[i][j]', left)};"
        body = self.loop("k", ("i", "j"), update, 0.85, 0.03)
        if total != "a[i][j]":
            body = f"{self.type + ' w' if total == 'w' else 's'} = a[i][j]; {body}"
        if total != "a[i][j]" or self.chance(0.5):
            body += f" a[i][j] = {self.mix(total, self.pick('a[j][j]', 'a[i][i]', 'b[i][j]'))};"
        return self.loop("i", (), self.loop("j", ("i",), body, 0.6, 0.03))

    def pivot(self):
        reads = (
            "a[i][j]",
            self.pick("a[i][k]", "a[k][i]", "v[k]"),
            self.pick("a[k][j]", "a[j][k]"),
        )
        body = self.loop("j", ("k",), f"a[i][j] = {self.mix(*reads)};", 0.4)
        if self.chance(0.4):
            body = f"a[i][k] = {self.mix('a[i][k]', 'a[k][k]')}; {body}"
        if self.chance(0.2):
            body = f"if (i != k) {{ {body} }}"
        return self.loop("k", (), self.loop("i", ("k",), body, 0.3))

    def scratch_row(self):
        fill = f"v[j] = {self.mix('a[i][j]')};"
        if self.chance(0.6):
            fill += self.loop("k", (), f"v[j] += {self.product('a[i][k]', 'b[k][j]')};")
        use = f"{self.pick('a', 'c')}[i][j] = {self.mix('v[' + self.near('j', 0.2) + ']', 's')};"
        rows = [f"for (int j = 0; j < n; j++) {{ {part} }}" for part in (fill, use)]
        if self.chance(0.2):
            rows[0] = self.loop("j", ("i",), fill)
        nest = self.loop("i", (), " ".join(rows))
        if self.chance(0.3):
            nest = nest.replace("v[", self.pick("b[p][", "v[p + ")).replace("b[k][j]", "c[k][j]")
            return f"for (int p = 0; p < 3; p++) {{ {nest} }}"
        return nest

    def phases(self):
        period = self.pick(2, 2, 3)
        old, new = (f"(t + {shift}) % {period}" for shift in self.random.sample(range(3), 2))
        reads = [f"a[{old}][{self.near('i', 0.8)}]" for _ in range(2)]
        body = self.loop("i", (), f"a[{new}][i] = {self.mix(*reads, 'v[t]')};")
        return f"for (int t = {self.pick(0, 1)}; t < m; t++) {{ {body} }}"

    def chain(self):
        nests = []
        for _ in range(self.pick(2, 3)):
            reads = [f"{self.pick(*ARRAYS)}[{self.near('i', 0.1)}][{self.near('j', 0.1)}]"] * 2
            other = self.pick("v[i]", "v[n - j]")
            body = f"{self.pick(*ARRAYS)}[i][j] = {self.mix(*reads, other)};"
            if self.chance(0.3):
                body += f" r += {self.pick(*ARRAYS)}[i][j] / 3;"
            row = f"{self.type} r = 0; {self.loop('j', ('i',), body, 0.1)}"
            nests.append(self.loop("i", (), row + (" v[i] = r;" if "r +=" in body else "")))
        return " ".join(nests)

    def factor_rows(self):
        first = f"{self.type} f = {self.mix('a[i][k]', self.pick('a[k][k]', 'v[k]'))};"
        keep = f"{self.pick('a[i][k]', 'b[i][k]', 'a[k][i]')} = {self.pick('f', 'f', '3 * f')};"
        update = self.loop("j", ("k",), f"a[i][j] -= {self.product('f', 'a[k][j]')};", 0.9)
        body = " ".join([first, *self.random.sample([keep, update], 2)])
        return self.loop("k", (), self.loop("i", ("k",), body, 0.9))

    def solve(self):
        start = self.pick("v[i]", "b[0][i]", "1")
        step = self.loop("j", ("i",), f"w -= {self.product('a[i][j]', 'v[j]')};", 0.9)
        end = f"v[i] = {self.mix('w', self.pick('a[i][i]', 'v[i]'))};"
        return self.loop("i", (), f"{self.type} w = {start}; {step} {end}", descending=0.3)

    def intervals(self):
        left, right = (
            self.pick("a[i][k]", "b[i][k]"),
            self.pick("a[k + 1][j]", "a[k][j]", "a[k][j - 1]"),
        )
        total = self.pick("a[i][j]", "w")
        body = f"for (int k = i + 1; k < j; k++) {total} = {self.mix(total, left, right)};"
        if total == "w":
            body = f"{self.type} w = a[i + 1][j - 1]; {body} a[i][j] = w;"
        elif self.chance(0.5):
            body = f"a[i][j] += {self.mix('a[i + 1][j]', 'v[n - j]')}; {body}"
        return f"for (int i = n - 1; i >= 0; i--) for (int j = i + 1; j < m; j++) {{ {body} }}"

    def text(self):
        return self.pick(
            self.tangle,
            self.tangle,
            self.stencil,
            self.stencil,
            self.triangular_sum,
            self.triangular_sum,
            self.pivot,
            self.pivot,
            self.scratch_row,
            self.phases,
            self.chain,
            self.factor_rows,
            self.solve,
            self.intervals,
        )()


def main():
    seed, count = map(int, sys.argv[1:])
    print('#include "random-nests.h"')
    numbers = range(seed * count, (seed + 1) * count)
    for number in numbers:
        nest = Nest(number)
        print(f"NEST({number}, {nest.type}, {nest.text()})")
    print("int main(void) {", *(f"  compare{number}();" for number in numbers), "}", sep="\n")


if __name__ == "__main__":
    main()
