"""Writes a program of many different regions, which checks each against the host."""

from pathlib import Path
from string import Template

GRID = "for (int i = 1; i < n - 1; ++i) for (int j = 1; j < n - 1; ++j)"
FLAT = "for (int i = 0; i < n * n; ++i)"

# The clauses and loop of each kind of region. $k makes every region's code its own.
KINDS = [
    ("", FLAT + " out[i] = $k * a[i] + b[i];"),
    (
        "collapse(2)",
        GRID + " out[i * n + j] = a[i * n + j - 1] + a[i * n + j + 1] + a[(i - 1) * n + j]"
        " + a[(i + 1) * n + j] - $k * b[i * n + j];",
    ),
    ("reduction(+ : sum)", FLAT + " sum += a[i] * (b[i] + $k);"),
    (
        "",
        FLAT + " { double density = a[i] + 1, pressure = 0.4 * density * b[i];"
        " out[i] = sqrt($k * pressure / density); }",
    ),
    (
        "",
        "for (int i = 0; i < n; ++i) for (int d = 0; d < 2; ++d)"
        " out[i * n + d] = $k * a[i * n + 3 - d];",
    ),
    (
        "collapse(2)",
        GRID + " { int donor = a[i * n + j] > 0.5 ? j - 1 : j + 1;"
        " double slope = b[i * n + donor] - b[i * n + j];"
        " out[i * n + j] = slope > 0 ? fmin(slope, 1 / $k) : fabs(slope) * $k; }",
    ),
    (
        "",
        "for (int i = 0; i < n; ++i) { double row = $k;"
        " for (int j = 0; j < n; ++j) row += a[i * n + j] * b[j]; out[i] = row; }",
    ),
    ("", FLAT + " { int x = i % n, y = i / n; out[x * n + y] = a[i] * $k - b[y]; }"),
    ("reduction(max : sum)", FLAT + " sum = fmax(sum, $k * a[i] - b[i]);"),
    ("", FLAT + " out[i] = exp(-a[(int)(b[i] * n)]) / $k;"),
]

HEAD = """#include <math.h>
int check(int number, double sum, double wanted_sum);
"""

REGION = Template("""
int region$number(int n, const double *a, const double *b, double *result, double *wanted) {
  double sum = 0, *out = wanted;
  $loop
  double wanted_sum = sum;
  sum = 0, out = result;
#pragma omp target teams distribute parallel for $clauses
  $loop
  return check($number, sum, wanted_sum);
}
""")

MAIN = Template("""#include <math.h>
#include <stdio.h>

enum { n = 64 };
static double a[n * n], b[n * n], result[n * n], wanted[n * n];
typedef int Region(int, const double *, const double *, double *, double *);
Region $names;

int check(int number, double sum, double wanted_sum) {
#pragma omp target update from(result)
  int wrong = !(fabs(sum - wanted_sum) <= 1e-9 * fabs(wanted_sum));
  for (int i = 0; i < n * n; ++i)
    wrong |= !(fabs(result[i] - wanted[i]) <= 1e-9 * (1 + fabs(wanted[i])));
  if (wrong)
    printf("region %d is wrong\\n", number);
  return wrong;
}

int main(void) {
  Region *regions[] = {$names};
  int wrong = 0;
  for (int i = 0; i < n * n; ++i)
    a[i] = i * 7 % 101 / 101.0, b[i] = i * 13 % 97 / 97.0;
#pragma omp target data map(to : a, b, result)
  for (int i = 0; i < $count; ++i)
    wrong |= regions[i](n, a, b, result, wanted);
  return wrong;
}
""")


def region(number: int) -> str:
    clauses, loop = KINDS[number % len(KINDS)]
    loop = Template(loop).substitute(k=1.5 + number)
    return REGION.substitute(number=number, clauses=clauses, loop=loop)


def write(folder: Path, regions: int, files: int) -> list[Path]:
    names = ", ".join(f"region{number}" for number in range(regions))
    texts = {folder / "main.c": MAIN.substitute(names=names, count=regions)}
    for file in range(files):
        numbers = range(regions * file // files, regions * (file + 1) // files)
        texts[folder / f"regions{file}.c"] = HEAD + "".join(map(region, numbers))
    for path, text in texts.items():
        path.write_text(text)
    return list(texts)
