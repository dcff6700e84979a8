"""Writes one program for each family of directives, with every oddity of a saved file at once."""

from pathlib import Path

BODY = """\
/* caf\udce9 */
#include <stdio.h>
#define DIRECTIVE(text) _Pragma(#text)
{before}static void work(int größe, const int global[größe], int kernel[größe], int half) {{
{first}
  for (int float4 = 0; float4 < größe; ++float4) // \udcfc
    kernel[float4] = global[float4] * half;
{second}
  for (int π = 0; π < größe; ++π) {{
    int local = kernel[π], private = global[π];
    kernel[π] = local * private;
  }}
{after}
}}
int main(void) {{
  int global[11], kernel[11], sum = 0;
  for (int i = 0; i < 11; ++i)
    global[i] = i;
{call}  work(11, global, kernel, 10);
  for (int i = 0; i < 11; ++i)
    sum += kernel[i];
  printf("sum %d\\n", sum);
}}"""

MAPS = "map(to: global[0:größe]) map(kernel[0:größe])"
COPIES = "copyin(global[0:größe]) copy(kernel[0:größe])"
OFFLOAD = "offload target(mic) in(global: length(größe)) inout(kernel: length(größe))"
FAMILIES = {
    "omp": {
        "first": f"#pragma omp target teams \\\n  distribute parallel for \\\n  {MAPS}",
        "second": f"  DIRECTIVE(omp target parallel for {MAPS})",
    },
    "acc": {
        "first": f"%:  pragma \\\n  acc parallel \\\n  loop /* \udce9 */ {COPIES}",
        "second": f"  DIRECTIVE(acc kernels loop {COPIES})",
    },
    "mic": {
        "first": f"#pragma {OFFLOAD} \\\n\n#pragma omp parallel for",
        "second": f"  DIRECTIVE({OFFLOAD})\n  DIRECTIVE(omp parallel for)",
    },
    "hmpp": {
        "before": "#pragma hmpp work codelet, \\\n  target=OPENCL, args[kernel].io=inout\n",
        "second": "  DIRECTIVE(hmppcg gridify(π))",
        "call": "  DIRECTIVE(hmpp work callsite)\n",
    },
    "scop": {"first": "  DIRECTIVE(scop)", "after": "#pragma \\\n  endscop"},
    "cpu": {
        "first": "%:pragma /* c */ omp parallel \\\n  for",
        "second": "#pragma omp parallel for // \udce9",
    },
}

folder = Path("""it's a "folder" é \\ ;""")
folder.mkdir()
for family, directives in FAMILIES.items():
    parts = dict.fromkeys(["before", "first", "second", "after", "call"], "") | directives
    text = "\ufeff" + BODY.format(**parts).replace("\n", "\r\n")
    (folder / f'{family} "1".c').write_bytes(text.encode(errors="surrogateescape"))
