package trial

import (
	"math"

	"effort/internal/router/policy"
)

const (
	// widestRatio bounds the search. An interval that reaches it is open at that end.
	widestRatio = 20
	// mixture, in squared mean outcomes, makes the boundary tightest at around a thousand units.
	mixture = 1500
)

// squares holds the sum of weight × (scale × outcome - prediction)² as a function of the scale.
type squares struct{ outcome, cross, prediction float64 }

func (s *squares) add(weight, outcome, prediction float64) {
	s.outcome += weight * outcome * outcome
	s.cross += weight * outcome * prediction
	s.prediction += weight * prediction * prediction
}

func (s squares) at(scale float64) float64 {
	return max(0, scale*scale*s.outcome-2*scale*s.cross+s.prediction)
}

// side sums one arm, each unit weighted by the inverse of its chance of being there.
type side struct {
	outcome, prediction float64
	// design bounds the variance that the draws cause, and observed is the variance seen.
	design, observed squares
}

// sequence is a confidence sequence for one metric's ratio of routed to control.
//
// If routing multiplies outcomes by a ratio, then undoing that ratio leaves numbers that owe nothing to the
// draws. Their weighted difference between the arms is then a martingale whose only randomness is the draws,
// however heavy the tails, and Robbins's normal mixture bounds it at all times at once.
type sequence struct {
	routed, control side
	// risk is the chance that the true ratio is ever excluded, and scale the size of a typical outcome.
	risk, scale float64
}

func (s *sequence) add(draw policy.Draw, designWeight, outcome, prediction float64) {
	arm, chance := &s.routed, 1-draw.Share
	if draw.Arm == policy.Control {
		arm, chance = &s.control, draw.Share
	}
	arm.outcome += outcome / chance
	arm.prediction += prediction / chance
	arm.design.add(designWeight, outcome, prediction)
	arm.observed.add(1/(chance*chance), outcome, prediction)
}

// designWeight is the sub-Gaussian variance of a draw's weight, by the inequality of Kearns and Saul.
// Unlike the plain variance, it stays safe when one arm is rare.
func designWeight(share float64) float64 {
	variance, proxy := share*(1-share), 0.25
	if math.Abs(share-0.5) > 1e-6 {
		proxy = (1 - 2*share) / (2 * math.Log((1-share)/share))
	}
	return proxy / (variance * variance)
}

// boundary is how far from zero a martingale with this variance may ever get.
func boundary(variance, scale, risk float64) float64 {
	prior := mixture * scale * scale
	return math.Sqrt((variance + prior) * math.Log((variance+prior)/(prior*risk*risk)))
}

// variance is that of the difference once the ratio root² is undone. Where the effect differs from unit to
// unit, the observed variance can be the greater.
func (s *sequence) variance(root float64) float64 {
	return max(s.routed.design.at(1/root)+s.control.design.at(root), s.routed.observed.at(1/root)+s.control.observed.at(root))
}

// excludes reports whether the data rule a ratio out. Each arm goes half the way, to stay near the predictions.
func (s *sequence) excludes(ratio float64) bool {
	root := math.Sqrt(ratio)
	difference := (s.routed.outcome/root - s.routed.prediction) - (s.control.outcome*root - s.control.prediction)
	return math.Abs(difference) > boundary(s.variance(root), s.scale, s.risk)
}

// ratio returns the one that leaves no difference. There is none until both arms have an outcome above zero.
func (s *sequence) ratio() (ratio float64, known bool) {
	routed, control, imbalance := s.routed.outcome, s.control.outcome, s.routed.prediction-s.control.prediction
	if routed <= 0 || control <= 0 {
		return 1, false
	}
	root := (math.Sqrt(imbalance*imbalance+4*routed*control) - imbalance) / (2 * control)
	return root * root, true
}

// edge walks from a ratio at the end of the search towards the estimate, and returns the first that is not
// excluded. There is no edge if the end itself is not.
func (s *sequence) edge(end, estimate float64) (ratio float64, bounded bool) {
	const strides, halvings = 50, 20
	if !s.excludes(end) {
		return end, false
	}
	stride := math.Pow(estimate/end, 1.0/strides)
	outside, inside := end, end*stride
	for i := 1; i < strides && s.excludes(inside); i++ {
		outside, inside = inside, inside*stride
	}
	for range halvings {
		if middle := math.Sqrt(outside * inside); s.excludes(middle) {
			outside = middle
		} else {
			inside = middle
		}
	}
	return outside, true
}
