package linear

import "slices"

// objective returns the loss at x and writes its gradient.
type objective func(x, gradient []float64) float64

// minimise runs L-BFGS from zero. It has no random or parallel step, so its result is repeatable.
func minimise(f objective, size, iterations int) []float64 {
	const memory, sufficientDecrease, smallestStep = 6, 1e-4, 1e-12
	x, gradient := make([]float64, size), make([]float64, size)
	next, nextGradient := make([]float64, size), make([]float64, size)
	direction := make([]float64, size)
	loss := f(x, gradient)
	var history []curvature
	for range iterations {
		copy(direction, gradient)
		applyInverseHessian(history, direction)
		slope := dot(gradient, direction)
		for step := 1.0; ; step /= 2 {
			if step < smallestStep {
				return x
			}
			copy(next, x)
			addScaled(next, -step, direction)
			if tried := f(next, nextGradient); tried < loss-sufficientDecrease*step*slope {
				loss = tried
				break
			}
		}
		c := curvature{moved: slices.Clone(next), turned: slices.Clone(nextGradient)}
		addScaled(c.moved, -1, x)
		addScaled(c.turned, -1, gradient)
		c.product = dot(c.moved, c.turned)
		history = append(history[max(0, len(history)-memory+1):], c)
		x, next, gradient, nextGradient = next, x, nextGradient, gradient
	}
	return x
}

// curvature is one step and the change of gradient over it.
type curvature struct {
	moved, turned []float64
	product       float64
}

func applyInverseHessian(history []curvature, v []float64) {
	shares := make([]float64, len(history))
	for i, c := range slices.Backward(history) {
		shares[i] = dot(c.moved, v) / c.product
		addScaled(v, -shares[i], c.turned)
	}
	if len(history) > 0 {
		last := history[len(history)-1]
		addScaled(v, last.product/dot(last.turned, last.turned)-1, v)
	}
	for i, c := range history {
		addScaled(v, shares[i]-dot(c.turned, v)/c.product, c.moved)
	}
}

func dot(a, b []float64) (sum float64) {
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

func addScaled(to []float64, scale float64, from []float64) {
	for i, v := range from {
		to[i] += scale * v
	}
}
