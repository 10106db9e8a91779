package kv_test

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tenon/tenon/kv"
)

func Example() {
	type Order struct{ Customer, Item string }
	orders, credit := []Order{{"ann", "tea"}, {"bob", "jam"}}, map[string]int{"ann": 0}

	byCustomer := kv.KeyBy(slices.Values(orders), func(o Order) string { return o.Customer })

	for customer, p := range kv.LeftOuterJoin(byCustomer, maps.All(credit)) {
		if !p.Right.Present {
			fmt.Println(customer, "ordered", p.Left.Item, "without an account")
		}
	}
	// Output: bob ordered jam without an account
}

func Example_context() {
	byCustomer, credit := maps.All(map[string]string{"ann": "tea"}), map[string]int{"ann": 5}
	bill := func(customer string, p kv.Pair[string, kv.Optional[int]]) { fmt.Println(customer, "pays for", p.Left) }

	billAll := func(ctx context.Context) error {
		for customer, p := range kv.LeftOuterJoin(kv.Until2(ctx, byCustomer), kv.Until2(ctx, maps.All(credit))) {
			if ctx.Err() != nil {
				break
			}
			bill(customer, p)
		}
		return ctx.Err()
	}
	ctx, cancel := context.WithCancel(context.Background())
	fmt.Println(billAll(ctx))
	cancel()
	fmt.Println(billAll(ctx))
	// Output:
	// ann pays for tea
	// <nil>
	// context canceled
}
