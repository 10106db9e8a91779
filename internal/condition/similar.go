package condition

import "github.com/tenon/tenon/internal/eval"

func similarityLimit(*eval.Node) *int { return nil }

func planSimilar(*planner, []*clause) access { return nil }
