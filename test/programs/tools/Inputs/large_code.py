"""Prints a program that is large in one way, and that exits with 0 if its result is right."""

import sys


def repeated(count, text):
    return "".join(text.format(n=n, next=n + 1) for n in range(count))


def region(code):
    return f"#pragma omp target teams distribute parallel for map(a, b)\n{LOOP} {{\n{code}\n}}\n"


LOOP = "for (int i = 0; i < 64; ++i)"
SHAPES = {
    "regions": lambda count: "".join(region(f"a[i] += b[i] + {n};") for n in range(count)),
    "statements": lambda count: region(repeated(count, "a[i] = a[i] * 3 + b[(i + {n}) % 64];\n")),
    "locals": lambda count: region(
        "unsigned v0 = b[i];\n"
        + repeated(count, "unsigned v{next} = v{n} * v{n} + {n};\n")
        + f"a[i] = v{count};"
    ),
    "terms": lambda count: region("a[i] = 1" + repeated(count, " + b[i] * {n}") + ";"),
    "brackets": lambda count: region(
        "a[i] = " + repeated(count, "{n} + b[i] * (") + "1" + ")" * count + ";"
    ),
    "cases": lambda count: region(repeated(count, "if (b[i] == {n}) a[i] = {next};\nelse ") + ";"),
    "blocks": lambda count: region(
        repeated(count, "if (b[i] != {next}) {{ a[i] += {n};\n") + "}" * count
    ),
    "loops": lambda count: region(
        repeated(count, "for (int j{n} = 0; j{n} < one; ++j{n})\n") + "a[i] += b[i];"
    ),
    "calls": lambda count: region(f"unsigned x = b[i]; f{count}(&x); a[i] = x;"),
}

shape, count = sys.argv[1], int(sys.argv[2])
print("#include <string.h>\nstatic void f0(unsigned *x) { *x = *x * 3 + 1; }")
if shape == "calls":
    twice = "static void f{next}(unsigned *x) {{ unsigned y = *x; f{n}(&y), f{n}(&y), *x = y; }}\n"
    print(repeated(count, twice))
offloaded = SHAPES[shape](count)
plain = "".join(line for line in offloaded.splitlines(True) if not line.startswith("#"))
print(f"static unsigned a[64], b[64];\nstatic void offloaded(int one) {{\n{offloaded}}}")
print(f"static void plain(unsigned *a, int one) {{\n{plain}}}")
print(f"""int main(int argc, char **argv) {{
  unsigned expected[64] = {{0}};
  {LOOP} b[i] = 3 * i;
  offloaded(argc), plain(expected, argc);
  return memcmp(a, expected, sizeof a) != 0;
}}""")
