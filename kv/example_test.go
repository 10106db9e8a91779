package kv_test

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tenon/tenon/kv"
)

type order struct {
	Customer, Item string
}

var (
	orders = kv.KeyBy(
		slices.Values([]order{{"ann", "tea"}, {"bob", "jam"}, {"ann", "oats"}, {"bob", "jam"}}),
		func(o order) string { return o.Customer },
	)
	credit = maps.All(map[string]int{"ann": 0, "cy": 5})
)

func ExampleKeyBy() {
	for length, word := range kv.KeyBy(slices.Values([]string{"tea", "oats"}), func(s string) int { return len(s) }) {
		fmt.Println(length, word)
	}
	// Output:
	// 3 tea
	// 4 oats
}

func ExampleJoin() {
	for customer, p := range kv.Join(orders, credit) {
		fmt.Println(customer, p.Left.Item, p.Right)
	}
	// Output:
	// ann tea 0
	// ann oats 0
}

func ExampleLeftOuterJoin() {
	for customer, p := range kv.LeftOuterJoin(orders, credit) {
		if p.Right.Present {
			fmt.Println(customer, "has", p.Right.Value)
		} else {
			fmt.Println(customer, "has no account")
		}
	}
	// Output:
	// ann has 0
	// bob has no account
	// ann has 0
	// bob has no account
}

func ExampleRightOuterJoin() {
	for customer, p := range kv.RightOuterJoin(orders, credit) {
		fmt.Println(customer, p.Left.Present, p.Right)
	}
	// Output:
	// ann true 0
	// ann true 0
	// cy false 5
}

func ExampleFullOuterJoin() {
	for customer, p := range kv.FullOuterJoin(orders, credit) {
		fmt.Println(customer, p.Left.Present, p.Right.Present)
	}
	// Output:
	// ann true true
	// bob true false
	// ann true true
	// bob true false
	// cy false true
}

func ExampleCoGroup() {
	for customer, group := range kv.CoGroup(orders, credit) {
		fmt.Println(customer, len(group.Left), group.Right)
	}
	// Output:
	// ann 2 [0]
	// bob 2 []
	// cy 0 [5]
}

func ExampleSubtractByKey() {
	for customer, o := range kv.SubtractByKey(orders, credit) {
		fmt.Println(customer, o.Item)
	}
	// Output:
	// bob jam
	// bob jam
}

func ExampleIntersection() {
	left, right := slices.Values([]int{3, 1, 3, 2}), slices.Values([]int{2, 3, 4})
	fmt.Println(slices.Collect(kv.Intersection(left, right)))
	// Output: [3 2]
}

func ExampleSubtract() {
	left, right := slices.Values([]int{3, 1, 3, 2}), slices.Values([]int{2, 4})
	fmt.Println(slices.Collect(kv.Subtract(left, right)))
	// Output: [3 1]
}

func ExampleUntil() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	endless := func(yield func(int) bool) {
		for n := 0; yield(n); n++ {
			if n == 1000 {
				cancel()
			}
		}
	}
	for n := range kv.Subtract(kv.Until(ctx, endless), kv.Until(ctx, endless)) {
		if ctx.Err() != nil {
			break
		}
		fmt.Println(n)
	}
	fmt.Println(ctx.Err())
	// Output: context canceled
}

func ExampleUntil2() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	stock := map[string]int{"tea": 3}
	orders := func(yield func(string, int) bool) {
		for count := 1; yield("tea", count); {
			count++
		}
	}
	for item, p := range kv.Join(kv.Until2(ctx, orders), kv.Until2(ctx, maps.All(stock))) {
		if ctx.Err() != nil {
			break
		}
		fmt.Println(item, p.Left, "of", p.Right)
		cancel()
	}
	fmt.Println(ctx.Err())
	// Output:
	// tea 1 of 3
	// context canceled
}
