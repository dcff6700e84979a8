"""Makes race-free loop nests with random directives and maps, each beside its sequential twin."""

import random
import re

PRELUDE = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
enum { R = 41, C = 53 };
#define STATE(name, T) \\
  struct name { T a[R * C], b[R * C], x[R * C], y[R * C], bins[8]; unsigned long s, t; }; \\
  static void fill_##name(struct name *d, unsigned seed) { \\
    memset(d, 0, sizeof *d); \\
    for (int i = 0; i < R * C; ++i) { \\
      seed = seed * 1103515245 + 12345; \\
      d->a[i] = seed >> 8 & 15, d->b[i] = seed >> 12 & 15; \\
      d->x[i] = seed >> 16 & 15, d->y[i] = seed >> 20 & 15; \\
    } \\
  }
#define COMPARE(number, n, m) { \\
    static struct state##number one, other; \\
    fill_state##number(&one, number), fill_state##number(&other, number); \\
    offloaded##number(&one, n, m), sequential##number(&other, n, m); \\
    if (memcmp(&one, &other, sizeof one) != 0) printf("wrong %d at %d, %d\\n", number, n, m); \\
  }
"""


class Program:
    """It reads `a` and `b` anywhere, and `x` and `y` only at an iteration's own element."""

    def __init__(self, number):
        self.number = number
        self.random = random.Random(number)
        self.is_acc = self.chance(0.4)
        self.type = self.pick(
            "unsigned", "unsigned", "unsigned long", "double", "float", "unsigned char", "short"
        )
        self.is_flat = self.chance(0.6)
        self.offset = self.pick(0, 0, 1)

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def maybe(self, probability, *choices):
        return self.pick(*choices) if self.chance(probability) else ""

    def element(self, array, row, column):
        return f"{array}[({row}) * C + {column}]" if self.is_flat else f"{array}[{row}][{column}]"

    def read(self, counters):
        def subscript():
            counter = self.pick(*counters)
            indirect = f"(int){self.element('b', 1, counter)} + 1"
            return self.pick(
                counter, counter, counter, f"{counter} + 1", f"39 - {counter}", indirect
            )

        return self.element(self.pick("a", "b"), subscript(), subscript())

    def value(self, counters, depth=2):
        """A whole number from 0 to a few thousand, so that every type computes it exactly."""
        if depth == 0 or self.chance(0.2):
            return self.pick(self.read(counters), self.read(counters), f"(int){counters[-1]}", "3")
        one, other = (self.value(counters, depth - 1) for _ in range(2))
        return self.pick(
            f"({one} + {other})",
            f"({one} + 2 * {other})",
            f"({self.read(counters)} * {self.read(counters)})",
            f"({one} < {other} ? {one} : {self.read(counters)})",
            f"((int){one} % 7)",
            f"((int){one} ^ (int){other})",
        )

    def header(self, counter, limit, outer=None):
        kind = self.pick("int", "int", "int", "long", "unsigned", "size_t", "short")
        low = self.pick(str(self.offset), "2", outer or "1")
        step = self.pick(1, 1, 1, 2, 3)
        if kind not in ("unsigned", "size_t") and not outer and self.chance(0.2):
            return f"for ({kind} {counter} = {limit} - 1; {counter} >= {low}; {counter} -= {step})"
        test = self.pick("<", "<", "<=")
        advance = f"++{counter}" if step == 1 else f"{counter} += {step}"
        return f"for ({kind} {counter} = {low}; {counter} {test} {limit}; {advance})"

    def body(self, counters, reductions):
        own = counters if len(counters) == 2 else (counters[0], "0")
        own = own[::-1] if len(counters) == 2 and self.chance(0.15) and not self.offset else own
        lines = [self.maybe(0.15, f"if ((int){self.read(counters)} % 3 == 0) continue;")]
        lines.append(f"unsigned long w = {self.value(counters)};")
        if self.chance(0.4):
            inner = self.header("k", "m", self.maybe(0.3, counters[0]))
            stop = self.maybe(0.2, "if (w > 200) break;")
            lines.append(f"{inner} {{ w += {self.value((*counters, 'k'), 1)}; {stop} }}")
        if self.chance(0.15):
            lines.append("while (w > 50) w = w / 2 + 1;")
        for array in self.random.sample("xy", self.pick(1, 1, 2)):
            update = f"{self.element(array, *own)} {self.pick('=', '+=')} w % 1000;"
            lines.append(self.maybe(0.25, f"if ({self.value(counters, 1)} > 9) ") + update)
        updates = {"+": "{0} += w;", "^": "{0} ^= w;", "max": "if (w > {0}) {0} = w;"}
        lines += [updates[operator].format(name) for operator, name in reductions]
        if self.has_atomic:
            lines += [f"#pragma {'acc' if self.is_acc else 'omp'} atomic", "bins[w % 8] += 1;"]
        return "{\n" + "\n".join(filter(None, lines)) + "\n}"

    def openmp_directives(self, depth, is_rectangular, reduce):
        teams = self.maybe(0.25, "num_teams(1)", "num_teams(3)") + " "
        teams += self.maybe(0.15, "thread_limit(4)", "thread_limit(7)")
        spread = self.maybe(0.15, "dist_schedule(static, 2)")
        threads = self.maybe(0.3, "schedule(static, 3)", "schedule(dynamic)", "schedule(guided, 2)")
        threads += " " + self.maybe(0.15, "num_threads(3)", "if (parallel: n > 20)")
        collapse = "collapse(2)" if depth == 2 and is_rectangular and self.chance(0.5) else ""
        simd = "" if self.has_atomic else self.maybe(0.3, "simd")
        outer = self.pick(
            f"teams distribute parallel for {simd} {teams} {spread} {threads}",
            f"teams distribute parallel for {simd} {teams} {spread} {threads}",
            f"parallel for {simd} {threads}",
            f"teams distribute {simd} {teams} {spread}",
            f"teams loop {teams}" if not self.has_atomic else "parallel for",
        )
        inner = ""
        if depth == 2 and not collapse and not simd and "loop" not in outer:
            inner = f"parallel for {threads}" if "parallel" not in outer else "simd"
            inner = self.maybe(0 if inner == "simd" and self.has_atomic else 0.7, inner)
        maps = f"{self.clauses()} map(tofrom: s, t)"
        return (
            f"#pragma omp target {outer} {collapse} {reduce} {maps}",
            f"#pragma omp {inner} {reduce}" if inner else "",
        )

    def openacc_directives(self, depth, is_rectangular, reduce):
        construct = self.pick("parallel", "parallel", "kernels", "serial")
        shape = ""
        if construct != "serial":
            shape = self.maybe(0.3, "num_gangs(3)", "vector_length(8)", "num_workers(2)")
        level = self.pick("", "gang", "gang vector", "independent", "auto", "seq")
        # Each gang would run the whole loop.
        if level in ("auto", "seq") and "gangs" in shape:
            shape = ""
        joined = ""
        if depth == 2 and is_rectangular:
            joined = self.maybe(0.4, "collapse(2)", "collapse(2)", "tile(4, 5)")
        inner = ""
        if depth == 2 and not joined and "vector" not in level:
            inner = self.maybe(
                0.7, *(f"#pragma acc loop {x} {reduce}" for x in ("vector", "", "seq"))
            )
        queue = self.maybe(0.2, "async(1)")
        clauses = f"{shape} {level} {joined} {reduce} {self.clauses()} copy(s, t) {queue}"
        return f"#pragma acc {construct} loop {clauses}", inner

    def nest(self):
        depth = self.pick(1, 2, 2, 2)
        self.has_atomic = self.chance(0.12)
        reductions = [(self.pick("+", "+", "^", "max"), x) for x in "st" if self.chance(0.25)]
        reduce = " ".join(f"reduction({operator}: {name})" for operator, name in reductions)
        is_rectangular = self.chance(0.75)
        directives = self.openacc_directives if self.is_acc else self.openmp_directives
        outer, inner = directives(depth, is_rectangular, reduce)
        lines = [outer, self.header("i", "n")]
        if depth == 2:
            lines += [inner, self.header("j", "m", None if is_rectangular else "i")]
        lines.append(self.body(("i", "j")[:depth], reductions))
        return "\n".join([*lines, "#pragma acc wait" if "async" in outer else ""])

    def section(self, array):
        low = self.offset if array in "xy" else 0
        if self.is_flat:
            return f"{array}[{low} * C:(R - {low}) * C]"
        return f"{array}[{low}:R - {low}][0:C]"

    def sections(self, arrays):
        return ", ".join(self.section(array) for array in arrays)

    def clauses(self):
        if self.is_resident and self.chance(0.5):
            return f"present({self.sections('abxy')}, bins[0:8])" if self.is_acc else ""
        inputs, outputs = self.sections("ab"), f"{self.sections('xy')}, bins[0:8]"
        if self.is_acc:
            return f"{self.pick('copyin', 'copy')}({inputs}) copy({outputs})"
        return f"map({self.pick('to', 'to', 'tofrom')}: {inputs}) map(tofrom: {outputs})"

    def on_host(self):
        array = self.pick("a", "x")
        change = f"{self.element(array, 3, 4)} = (int){self.element('y', 4, 3)} % 9;"
        if not self.is_resident:
            return change
        row = "{0}[{1} * C:C]" if self.is_flat else "{0}[{1}:1][0:C]"
        fetched, sent = f"{row.format('y', 4)}, {row.format(array, 3)}", row.format(array, 3)
        if self.is_acc:
            return (
                f"#pragma acc update self({fetched})\n{change}\n#pragma acc update device({sent})"
            )
        update = "#pragma omp target update"
        return f"{update} from({fetched})\n{change}\n{update} to({sent})"

    def steps(self):
        style = self.pick("none", "none", "structured", "unstructured")
        self.is_resident = style != "none"
        code = self.nest()
        if self.chance(0.2):
            code = "\n".join([code, self.maybe(0.6, self.on_host()), self.nest()])
        if self.chance(0.2):
            code = f"for (int step = 0; step < 2; ++step) {{\n{code}\n{self.on_host()}\n}}"
        inputs, outputs = self.sections("ab"), f"{self.sections('xy')}, bins[0:8]"
        # The host changes `a`, and sends it, so it need not come back.
        if style == "structured" and self.is_acc:
            return f"#pragma acc data copyin({inputs}) copy({outputs})\n{{\n{code}\n}}"
        if style == "structured":
            return f"#pragma omp target data map(to: {inputs}) map({outputs})\n{{\n{code}\n}}"
        if style == "none":
            return code
        if self.is_acc:
            enter = f"#pragma acc enter data copyin({inputs}, {outputs})"
            return f"{enter}\n{code}\n#pragma acc exit data delete({inputs}) copyout({outputs})"
        enter = f"#pragma omp target enter data map(to: {inputs}, {outputs})"
        leave = f"#pragma omp target exit data map(release: {inputs}) map(from: {outputs})"
        return f"{enter}\n{code}\n{leave}"

    def text(self):
        declarator = "*{0} = d->{0}" if self.is_flat else "(*{0})[C] = (void *)d->{0}"
        pointers = ", ".join(declarator.format(array) for array in "abxy")
        function = (
            f"(struct state{self.number} *d, int n, int m) {{\n"
            f"{self.type} {pointers}, *bins = d->bins;\nunsigned long s = 1, t = 2;\n"
            f"{self.steps()}\nd->s = s, d->t = t;\n}}\n"
        )
        sequential = re.sub(r"^#pragma.*\n", "", function, flags=re.MULTILINE)
        return (
            f"STATE(state{self.number}, {self.type})\n"
            f"static void offloaded{self.number}{function}"
            f"static void sequential{self.number}{sequential}"
        )


def source_of(numbers):
    """A program that prints a line for each of these that is wrong, and then "done"."""
    sizes = ("37, 39", "1, 5", "0, 17", "19, 2")
    calls = "".join(f"  COMPARE({number}, {size})\n" for number in numbers for size in sizes)
    programs = "".join(Program(number).text() for number in numbers)
    return f'{PRELUDE}{programs}int main(void) {{\n{calls}  puts("done");\n}}\n'
