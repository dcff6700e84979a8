// The source of image-v3.o. Never rebuild that object: it stands for those that users have kept.
// It was made with: aclang -O2 -fopenmp-targets=spir64 --offload-arch=cpu -c image-v3.c

// Its kernel has enough numbers for them to be packed.
void blend(double *out, const float *in, int n, signed char a, unsigned short b, long c, float d,
           double e, _Bool negates) {
#pragma omp target teams distribute parallel for map(from : out[2 : n]) map(to : in[0 : n])
  for (int i = 0; i < n; i++)
    out[i + 2] = (negates ? -in[i] : in[i]) * d + e + a + b + c;
}
