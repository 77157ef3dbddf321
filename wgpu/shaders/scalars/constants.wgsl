// Numbers that the approximate methods use.

const PI = 3.14159265358979323846;
const LN_2 = 0.693147180559945309417;
const LN_10 = 2.30258509299404568402;

// Each constant is split so that a small multiple of its first parts is exact (Cody and Waite,
// "Software Manual for the Elementary Functions").
const LN_2_HIGH = 0.693147180369123816490;
const LN_2_LOW = 1.90821492927058770002e-10;
const HALF_PI_HIGH = 1.57079632673412561417;
const HALF_PI_MIDDLE = 6.07710050630396597660e-11;
const HALF_PI_LOW = 2.02226624879595063154e-21;
