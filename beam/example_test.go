package tenonbeam_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"

	tenonbeam "github.com/tenon/tenon/beam"
)

func init() {
	register.Function1x2(splitFn)
	register.Function2x0(printFn)
	register.Function2x0(printOrderFn)
	register.Function1x0(printNameFn)
}

func splitFn(line string) (key, value string) {
	key, value, _ = strings.Cut(line, " ")
	return key, value
}

func printFn(key string, value beam.V) { fmt.Printf("%s %+v\n", key, value) }

func printNameFn(name string) { fmt.Println(name) }

func printOrderFn(customer string, p tenonbeam.Pair[string, string]) {
	fmt.Println(customer, "wants", p.Left, "in", p.Right)
}

// run gives a pipeline two keyed inputs, and runs it on Prism. The program has called beam.Init.
func run(build func(s beam.Scope, orders, towns beam.PCollection)) {
	p, s := beam.NewPipelineWithRoot()
	build(s, beam.ParDo(s, splitFn, beam.Create(s, "ann tea", "bob jam")), beam.ParDo(s, splitFn, beam.Create(s, "ann Leeds", "cy York")))
	if _, err := prism.Execute(context.Background(), p); err != nil {
		log.Fatal(err)
	}
}

func ExampleJoin() {
	run(func(s beam.Scope, orders, towns beam.PCollection) {
		results := beam.Must(tenonbeam.Join(s, orders, towns))
		beam.ParDo0(s, printOrderFn, results)
	})
	// Output: ann wants tea in Leeds
}

func ExampleLeftOuterJoin() {
	run(func(s beam.Scope, orders, towns beam.PCollection) {
		// KV<string, string> on both sides gives KV<string, Pair[string, Optional[string]]>.
		results := beam.Must(tenonbeam.LeftOuterJoin(s, orders, towns))
		beam.ParDo0(s, printFn, results)
	})
	// Unordered output:
	// ann {Left:tea Right:{Value:Leeds Present:true}}
	// bob {Left:jam Right:{Value: Present:false}}
}

func ExampleRightOuterJoin() {
	run(func(s beam.Scope, orders, towns beam.PCollection) {
		results := beam.Must(tenonbeam.RightOuterJoin(s, orders, towns))
		beam.ParDo0(s, printFn, results)
	})
	// Unordered output:
	// ann {Left:{Value:tea Present:true} Right:Leeds}
	// cy {Left:{Value: Present:false} Right:York}
}

func ExampleFullOuterJoin() {
	run(func(s beam.Scope, orders, towns beam.PCollection) {
		results := beam.Must(tenonbeam.FullOuterJoin(s, orders, towns))
		beam.ParDo0(s, printFn, results)
	})
	// Unordered output:
	// ann {Left:{Value:tea Present:true} Right:{Value:Leeds Present:true}}
	// bob {Left:{Value:jam Present:true} Right:{Value: Present:false}}
	// cy {Left:{Value: Present:false} Right:{Value:York Present:true}}
}

func ExampleCoGroup() {
	run(func(s beam.Scope, orders, towns beam.PCollection) {
		results := beam.Must(tenonbeam.CoGroup(s, orders, towns))
		beam.ParDo0(s, printFn, results)
	})
	// Unordered output:
	// ann {Left:[tea] Right:[Leeds]}
	// bob {Left:[jam] Right:[]}
	// cy {Left:[] Right:[York]}
}

func ExampleSubtractByKey() {
	run(func(s beam.Scope, orders, towns beam.PCollection) {
		results := beam.Must(tenonbeam.SubtractByKey(s, orders, towns))
		beam.ParDo0(s, printFn, results)
	})
	// Output: bob jam
}

func ExampleIntersection() {
	run(func(s beam.Scope, orders, towns beam.PCollection) {
		results := beam.Must(tenonbeam.Intersection(s, beam.DropValue(s, orders), beam.DropValue(s, towns)))
		beam.ParDo0(s, printNameFn, results)
	})
	// Output: ann
}

func ExampleSubtract() {
	run(func(s beam.Scope, orders, towns beam.PCollection) {
		results := beam.Must(tenonbeam.Subtract(s, beam.DropValue(s, orders), beam.DropValue(s, towns)))
		beam.ParDo0(s, printNameFn, results)
	})
	// Output: bob
}
