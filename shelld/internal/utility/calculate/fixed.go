package calculate

import (
	"math/big"
	"strings"
)

// A fixed is one of bc's numbers: digits, of which the last scale follow the point.
type fixed struct {
	digits *big.Int
	scale  int
}

func fixedOf(n int) fixed { return fixed{big.NewInt(int64(n)), 0} }

func power(base, n int) *big.Int {
	return new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(n)), nil)
}

// at truncates or extends x to a scale.
func (x fixed) at(scale int) fixed {
	if scale >= x.scale {
		return fixed{new(big.Int).Mul(x.digits, power(10, scale-x.scale)), scale}
	}
	return fixed{new(big.Int).Quo(x.digits, power(10, x.scale-scale)), scale}
}

func (x fixed) sign() int      { return x.digits.Sign() }
func (x fixed) negated() fixed { return fixed{new(big.Int).Neg(x.digits), x.scale} }

func (x fixed) plus(y fixed) fixed {
	sum := x.at(max(x.scale, y.scale))
	sum.digits.Add(sum.digits, y.at(sum.scale).digits)
	return sum
}

func (x fixed) minus(y fixed) fixed { return x.plus(y.negated()) }

func (x fixed) times(y fixed, scale int) fixed {
	exact := fixed{new(big.Int).Mul(x.digits, y.digits), x.scale + y.scale}
	return exact.at(min(exact.scale, max(scale, x.scale, y.scale)))
}

func (x fixed) over(y fixed, scale int) fixed {
	return fixed{new(big.Int).Quo(x.at(scale+y.scale).digits, y.digits), scale}
}

func (x fixed) root(scale int) fixed { return fixed{new(big.Int).Sqrt(x.at(2 * scale).digits), scale} }

// spell writes x as bc does, with no zero before the point.
func (x fixed) spell(base int) string {
	if x.sign() < 0 {
		return "-" + x.negated().spell(base)
	}
	whole, fraction := x.at(0).digits.Text(base), ""
	if x.sign() == 0 || x.scale == 0 {
		return strings.ToUpper(whole)
	}
	rest := x.minus(x.at(0))
	for unit, limit := big.NewInt(1), power(10, x.scale); unit.Cmp(limit) < 0; unit.Mul(unit, big.NewInt(int64(base))) {
		rest = rest.times(fixedOf(base), 0)
		fraction, rest = fraction+rest.at(0).digits.Text(base), rest.minus(rest.at(0))
	}
	return strings.ToUpper(strings.TrimLeft(whole, "0") + "." + fraction)
}

// series sums terms, each made from the last, until they vanish. divisor gives what divides the nth in the sum.
func series(term fixed, scale int, next func(term fixed, n int) fixed, divisor func(n int) int) fixed {
	sum := term
	for n := 1; term.sign() != 0; n++ {
		term = next(term, n).at(scale)
		sum = sum.plus(term.over(fixedOf(divisor(n)), scale))
	}
	return sum
}

// transcendental computes a function of bc -l, named by its letter, with spare digits.
func transcendental(name string, x fixed, scale int) fixed {
	one, unity, odd := fixedOf(1), func(int) int { return 1 }, func(n int) int { return 2*n + 1 }
	isSmall := func(x fixed) bool { return x.at(1).sign() == 0 }
	switch square := x.times(x, scale); name {
	case "e":
		return series(one, scale, func(t fixed, n int) fixed { return t.times(x, scale).over(fixedOf(n), scale) }, unity)
	case "s":
		return series(x, scale, func(t fixed, n int) fixed { return t.times(square, scale).over(fixedOf(-2*n*(2*n+1)), scale) }, unity)
	case "c":
		return series(one, scale, func(t fixed, n int) fixed { return t.times(square, scale).over(fixedOf(-2*n*(2*n-1)), scale) }, unity)
	case "a":
		if !isSmall(x) { // halve the angle
			return transcendental(name, x.over(one.plus(one.plus(square).root(scale)), scale), scale).times(fixedOf(2), scale)
		}
		return series(x, scale, func(t fixed, _ int) fixed { return t.times(square, scale).negated() }, odd)
	}
	if !isSmall(x.minus(one)) {
		return transcendental(name, x.root(scale), scale).times(fixedOf(2), scale)
	}
	ratio := x.minus(one).over(x.plus(one), scale)
	return series(ratio, scale, func(t fixed, _ int) fixed { return t.times(ratio, scale).times(ratio, scale) }, odd).times(fixedOf(2), scale)
}
