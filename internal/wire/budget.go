package wire

import "effort/internal/router/level"

// budgets are the thinking tokens that stand for each level above low, which is the model's smallest budget.
var budgets = map[level.Level]int{level.Medium: 4096, level.High: 16384, level.XHigh: 32768, level.Max: 65536}

// BudgetLevel returns the level that a client's thinking budget stands for. It is never max, which counts
// as set by hand.
func BudgetLevel(tokens int) level.Level {
	switch {
	case tokens <= 2048:
		return level.Low
	case tokens < 8192:
		return level.Medium
	case tokens <= 24576:
		return level.High
	default:
		return level.XHigh
	}
}

// Budget returns the thinking budget for a level, between a model's limits. A most of zero is no limit.
// The client's own level keeps the client's own number, and a raise never gives less.
func Budget(l level.Level, own, least, most int) int {
	tokens := max(budgets[l], least)
	if most > 0 {
		tokens = min(tokens, most)
	}
	switch ownLevel := BudgetLevel(own); {
	case l == ownLevel:
		return own
	case l > ownLevel:
		return max(tokens, own)
	default:
		return tokens
	}
}

// HighestBudget returns the highest level that a limit on the budget leaves room for, or Unset if it leaves
// room for all.
func HighestBudget(own, most int) level.Level {
	if most == 0 || most >= budgets[level.Max] {
		return level.Unset
	}
	return BudgetLevel(max(own, most))
}
