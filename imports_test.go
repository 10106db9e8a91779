package tenon_test

import (
	"os/exec"
	"regexp"
	"testing"
)

func TestHeavyPackagesAreCompiledOnlyOnRequest(t *testing.T) {
	const heavy = `franz-go|spark|grpc|sqlite|beam|excelize|cobra`
	for pkg, unwanted := range map[string]string{".": heavy, "./expr": heavy, "./kv": heavy + "|arrow", "./stream": heavy + "|arrow"} {
		deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", pkg).Output()
		if err != nil {
			t.Fatal(err)
		}
		if found := regexp.MustCompile(`.*(`+unwanted+`).*`).FindAll(deps, 3); found != nil {
			t.Errorf("%s imports %q", pkg, found)
		}
	}
}
