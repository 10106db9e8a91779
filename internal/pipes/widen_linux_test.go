package pipes

import (
	"os"
	"testing"
	"time"
)

func TestAWidePipeTakesAChunkWithNobodyReading(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = r.Close(), w.Close() })
	Widen(w)
	if err := w.SetWriteDeadline(time.Now().Add(10 * time.Second)); err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write(make([]byte, widePipe/2)); err != nil {
		t.Error(err)
	}
}
