// <complex.h> and the hard cases of complex arithmetic. This file is read once for each precision,
// with REAL naming the type, and F giving a function's name its suffix.

#define COMPLEX REAL _Complex
#define Z(re, im) __builtin_complex((REAL)(re), (REAL)(im))
#define TIMES_I(z) Z(-__imag__ z, __real__ z)
#define OVER_I(z) Z(__imag__ z, -__real__ z)
#define ABS F(__builtin_fabs)
#define WITH_SIGN F(__builtin_copysign)
#define INFINITE __builtin_isinf
#define HUGE F(__builtin_inf)()

REAL F(creal)(COMPLEX z) { return __real__ z; }
REAL F(cimag)(COMPLEX z) { return __imag__ z; }
COMPLEX F(conj)(COMPLEX z) { return ~z; }
REAL F(cabs)(COMPLEX z) { return F(__builtin_hypot)(__real__ z, __imag__ z); }
REAL F(carg)(COMPLEX z) { return F(__builtin_atan2)(__imag__ z, __real__ z); }

static int F(isInfinite)(COMPLEX z) { return INFINITE(__real__ z) || INFINITE(__imag__ z); }

COMPLEX F(cproj)(COMPLEX z) { return F(isInfinite)(z) ? Z(HUGE, WITH_SIGN(0, __imag__ z)) : z; }

/// For an infinite number its direction, and for any other the number without its NaNs.
static COMPLEX F(direction)(COMPLEX z) {
  REAL x = __real__ z;
  REAL y = __imag__ z;
  if (F(isInfinite)(z))
    return Z(WITH_SIGN(INFINITE(x), x), WITH_SIGN(INFINITE(y), y));
  return Z(x != x ? 0 : x, y != y ? 0 : y);
}

static COMPLEX F(plainProduct)(COMPLEX a, COMPLEX b) {
  return Z(__real__ a * __real__ b - __imag__ a * __imag__ b,
           __real__ a * __imag__ b + __imag__ a * __real__ b);
}

/// A product whose plain formula gave two NaNs. C wants an infinity where a factor is one.
COMPLEX F(__aclang_lost_product)(COMPLEX a, COMPLEX b) {
  if (!F(isInfinite)(a) && !F(isInfinite)(b) &&
      !INFINITE(F(__builtin_fmax)(ABS(__real__ a), ABS(__imag__ a)) *
                F(__builtin_fmax)(ABS(__real__ b), ABS(__imag__ b))))
    return F(plainProduct)(a, b);
  return F(plainProduct)(F(direction)(a), F(direction)(b)) * HUGE;
}

/// Divides through by the divisor's larger part, so that no square can overflow.
COMPLEX F(__aclang_quotient)(COMPLEX a, COMPLEX b) {
  int turns = ABS(__real__ b) < ABS(__imag__ b);
  COMPLEX top = turns ? OVER_I(a) : a;
  COMPLEX bottom = turns ? OVER_I(b) : b;
  REAL ratio = __imag__ bottom / __real__ bottom;
  COMPLEX result = Z(__real__ top + __imag__ top * ratio, __imag__ top - __real__ top * ratio) /
                   (__real__ bottom + __imag__ bottom * ratio);
  if (__real__ result == __real__ result || __imag__ result == __imag__ result)
    return result;
  if (b == 0)
    return a * WITH_SIGN(HUGE, __real__ b);
  if (F(isInfinite)(a) && b - b == 0)
    return F(plainProduct)(F(direction)(a), ~b) * HUGE;
  if (F(isInfinite)(b) && a - a == 0)
    return F(plainProduct)(a, ~F(direction)(b)) * (REAL)0;
  return result;
}

COMPLEX F(cexp)(COMPLEX z) {
  REAL size = F(__builtin_exp)(__real__ z);
  REAL angle = __imag__ z;
  if (angle == 0 || (size == 0 && angle - angle != 0))
    return Z(size, WITH_SIGN(0, angle));
  return Z(size * F(__builtin_cos)(angle), size * F(__builtin_sin)(angle));
}

COMPLEX F(clog)(COMPLEX z) {
  REAL size = F(cabs)(z);
  REAL large = F(__builtin_fmax)(ABS(__real__ z), ABS(__imag__ z));
  REAL small = F(__builtin_fmin)(ABS(__real__ z), ABS(__imag__ z));
  // Near the unit circle, the rounding of `size` would be most of its logarithm.
  REAL logarithm = size > (REAL)0.75 && size < 2
                       ? F(__builtin_log1p)((large - 1) * (large + 1) + small * small) / 2
                       : F(__builtin_log)(size);
  return Z(logarithm, F(carg)(z));
}

COMPLEX F(csqrt)(COMPLEX z) {
  REAL x = __real__ z;
  REAL y = __imag__ z;
  if (INFINITE(y) || z == 0)
    return Z(ABS(y), y);
  REAL scale = F(__builtin_fmax)(ABS(x), ABS(y)) > 1 ? (REAL)0.5 : 2;
  COMPLEX scaled = z * (scale * scale);
  REAL large = F(__builtin_sqrt)((ABS(__real__ scaled) + F(cabs)(scaled)) / 2) / scale;
  REAL small = ABS(y) / large / 2;
  return x >= 0 ? Z(large, WITH_SIGN(small, y)) : Z(small, WITH_SIGN(large, y));
}

COMPLEX F(cpow)(COMPLEX base, COMPLEX power) {
  return power == 0 ? 1 : F(cexp)(power * F(clog)(base));
}

COMPLEX F(csinh)(COMPLEX z) {
  REAL x = __real__ z;
  REAL y = __imag__ z;
  return Z(F(__builtin_sinh)(x) * F(__builtin_cos)(y),
           y == 0 ? y : F(__builtin_cosh)(x) * F(__builtin_sin)(y));
}

COMPLEX F(ccosh)(COMPLEX z) {
  REAL x = __real__ z;
  REAL y = __imag__ z;
  return Z(F(__builtin_cosh)(x) * F(__builtin_cos)(y),
           y == 0 ? y * WITH_SIGN(1, x) : F(__builtin_sinh)(x) * F(__builtin_sin)(y));
}

COMPLEX F(ctanh)(COMPLEX z) {
  REAL x = __real__ z;
  REAL sine = F(__builtin_sin)(__imag__ z);
  REAL cosine = F(__builtin_cos)(__imag__ z);
  if (ABS(x) > 22)
    return Z(WITH_SIGN(1, x), 4 * sine * cosine * F(__builtin_exp)(-2 * ABS(x)));
  REAL growth = F(__builtin_sinh)(x);
  return Z(growth * F(__builtin_cosh)(x), sine * cosine) / (growth * growth + cosine * cosine);
}

COMPLEX F(csin)(COMPLEX z) {
  COMPLEX turned = F(csinh)(TIMES_I(z));
  return OVER_I(turned);
}

COMPLEX F(ccos)(COMPLEX z) { return F(ccosh)(TIMES_I(z)); }

COMPLEX F(ctan)(COMPLEX z) {
  COMPLEX turned = F(ctanh)(TIMES_I(z));
  return OVER_I(turned);
}

// The inverse functions follow Kahan's "Branch Cuts for Complex Elementary Functions".

COMPLEX F(casin)(COMPLEX z) {
  COMPLEX below = F(csqrt)((REAL)1 - z);
  COMPLEX above = F(csqrt)((REAL)1 + z);
  return Z(F(__builtin_atan2)(__real__ z, __real__ F(plainProduct)(below, above)),
           F(__builtin_asinh)(__imag__ F(plainProduct)(~below, above)));
}

COMPLEX F(cacos)(COMPLEX z) {
  COMPLEX below = F(csqrt)((REAL)1 - z);
  COMPLEX above = F(csqrt)((REAL)1 + z);
  return Z(2 * F(__builtin_atan2)(__real__ below, __real__ above),
           F(__builtin_asinh)(__imag__ F(plainProduct)(~above, below)));
}

COMPLEX F(cacosh)(COMPLEX z) {
  COMPLEX angle = F(cacos)(z);
  return Z(ABS(__imag__ angle), WITH_SIGN(__real__ angle, __imag__ z));
}

COMPLEX F(casinh)(COMPLEX z) {
  COMPLEX turned = F(casin)(TIMES_I(z));
  return OVER_I(turned);
}

COMPLEX F(catanh)(COMPLEX z) {
  REAL x = ABS(__real__ z);
  REAL y = __imag__ z;
  return Z(WITH_SIGN(F(__builtin_log1p)(4 * x / ((1 - x) * (1 - x) + y * y)) / 4, __real__ z),
           F(__builtin_atan2)(2 * y, (1 - x) * (1 + x) - y * y) / 2);
}

COMPLEX F(catan)(COMPLEX z) {
  COMPLEX turned = F(catanh)(TIMES_I(z));
  return OVER_I(turned);
}

#undef REAL
#undef F
