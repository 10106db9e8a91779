package compress

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
)

func pack(t *testing.T, c *Codec, text string) []byte {
	t.Helper()
	var packed bytes.Buffer
	w, err := c.NewWriter(&packed, 3)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := io.WriteString(w, text); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func open(t *testing.T, packed []byte) *reader {
	t.Helper()
	r, err := Of(packed).NewReader(t.Context(), bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r.(*reader)
}

func TestArchivesEndToEnd(t *testing.T) {
	long := strings.Repeat("1,Ann,3.5\n", 1<<19)
	for _, name := range []string{"a.csv.GZ", "a.csv.zst"} {
		_, c := Split(name)
		got, err := io.ReadAll(open(t, bytes.Join([][]byte{pack(t, c, ""), pack(t, c, long), pack(t, c, "end")}, nil)))
		if err != nil || string(got) != long+"end" {
			t.Errorf("%s: %d bytes and %v", c.Name, len(got), err)
		}
	}
}

func TestEveryCutIsAnError(t *testing.T) {
	for i := range codecs {
		member := pack(t, &codecs[i], strings.Repeat("1,Ann,3.5\n", 50))
		packed := append(bytes.Clone(member), member...)
		for end := 4; end < len(packed); end++ {
			if _, err := io.ReadAll(open(t, packed[:end])); end != len(member) && (err == nil || !strings.Contains(err.Error(), "cut short")) {
				t.Errorf("%s cut at %d of %d: %v", codecs[i].Name, end, len(packed), err)
			}
		}
	}
}

func TestGrowthIsLimited(t *testing.T) {
	r := open(t, pack(t, &codecs[0], strings.Repeat("0", 1<<20)))
	r.unpacked = freeBytes - 1000
	if _, err := io.ReadAll(r); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	if Exceeds(1<<30, 50<<30) {
		t.Error("a large ordinary file is refused")
	}
}
