"""random_rows.py SEED COUNT

Writes a C program whose parallel constructs write and read random boxes and triangles of one
matrix. Every build of it must print the same.
"""

import random
import sys

ROWS, PITCH, MARGIN = 120, 200, 4
ELEMENTS = [
    "a[({0}) * pitch + ({1})]",
    "((Word (*)[pitch])a)[{0}][{1}]",
    f"((Word (*)[{PITCH}])a)[{{0}}][{{1}}]",
]

PRELUDE = f"""#include <stdio.h>
#include <stdlib.h>
typedef unsigned Word;
typedef Word Kernel(Word *a, int m, int n, int k, int pitch);
static void run(Kernel *kernel, int m, int n, int k) {{
  static Word next = 1;
  enum {{ Size = ({ROWS} + 4 * {MARGIN}) * {PITCH} }};
  Word *a = malloc(Size * sizeof *a);
  for (int i = 0; i < Size; i++) a[i] = next = next * 69069 + 1;
  Word total = kernel(a + {MARGIN} * {PITCH}, m, n, k, {PITCH});
  for (int i = 0; i < Size; i++) total = total * 31 + a[i];
  printf("%u\\n", total);
  free(a);
}}"""


class Kernel:
    def __init__(self, generator):
        self.random = generator
        self.element = generator.choice(ELEMENTS)

    def near(self, value):
        return f"{value} + {self.random.choice([0, 0, 0, 1, -1, 2])}"

    def columns(self):
        first = self.random.choice(["0", "0", "1", "2", "i"])
        end = self.random.choice(["n", "n", "n - 1", "n - 2", "k"])
        if self.random.random() < 0.2:
            return f"for (int j = {end} - 1; j >= {first}; j--)"
        return f"for (int j = {first}; j < {end}; j++)"

    def write(self):
        test = self.random.choice([""] * 6 + ["if (j != k) ", "if (i * j % 5) ", "if (k > 150) "])
        operator = self.random.choice(["="] * 5 + ["+="])
        return f"{self.columns()} {test}{self.element.format('i', 'j')} {operator} i * 7 + j;"

    def read(self, row, column):
        return f"{self.columns()} sum += {self.element.format(row, column)} * (i + 3 * j + 1);"

    def loop(self, writes):
        """A loop that writes keeps each iteration to its own row."""
        parts = [self.write() if writes else self.read(self.near("i"), self.near("j"))]
        for _ in range(self.random.randrange(3) if writes else 0):
            parts.append(self.write() if self.random.random() < 0.4 else self.read("i", "j"))
        first, end = self.random.randrange(2), self.random.choice(["m", "m - 1"])
        return (
            "#pragma omp for reduction(+ : sum)\n"
            f"  for (int i = {first}; i < {end}; i++) {{ {' '.join(parts)} }}"
        )

    def text(self, name):
        loops = [self.loop(writes=True)]
        loops += [self.loop(self.random.random() < 0.4) for _ in range(self.random.randrange(3))]
        steps = self.random.choice(["", "", "for (int t = 0; t < k % 3; t++)"])
        return "\n".join(
            [
                f"static Word {name}(Word *a, int m, int n, int k, int pitch) {{",
                f"  Word sum = 0;\n#pragma omp parallel\n  {steps} {{",
                *loops,
                "  }\n  return sum;\n}",
            ]
        )


def main():
    seed, count = map(int, sys.argv[1:])
    generator = random.Random(seed)
    print(PRELUDE)
    for number in range(count):
        print(Kernel(generator).text(f"kernel{number}"))
    print("int main(void) {")
    for number in range(count):
        for _ in range(8):
            n = generator.choice([PITCH, PITCH - 1, 170, 140])
            k = generator.choice([n, n - 1, n - 3, PITCH, 135, 0])
            print(f"  run(kernel{number}, {generator.choice([ROWS] * 5 + [1])}, {n}, {k});")
    print("}")


if __name__ == "__main__":
    main()
