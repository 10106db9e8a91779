package tenon_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
)

// A live is a stream that is running.
type live struct {
	*testing.T
	lines *bufio.Scanner
	done  chan error
}

func startStream(t *testing.T, table *tenon.Table, stream tenon.Stream) live {
	results, out := io.Pipe()
	l := live{t, bufio.NewScanner(results), make(chan error, 1)}
	go func() {
		stream.Writer = out
		_, err := table.WriteStream(t.Context(), stream)
		out.CloseWithError(err)
		l.done <- err
	}()
	return l
}

// expect waits for lines that end in each suffix.
func (l live) expect(suffixes ...string) {
	l.Helper()
	for _, suffix := range suffixes {
		if !l.lines.Scan() || !strings.HasSuffix(l.lines.Text(), suffix) {
			l.Fatalf("got %q (%v), want a line ending in %q", l.lines.Text(), l.lines.Err(), suffix)
		}
	}
}

func openPipe(t *testing.T, name string) (*tenon.Table, func(string)) {
	r, w := io.Pipe()
	t.Cleanup(func() { w.Close() })
	return tenon.ReadStream(name, r), func(text string) { fmt.Fprint(w, text) }
}

func byMinute(left, right *tenon.Table) *tenon.Table {
	return left.Join(right, tenon.On("k"), tenon.How(tenon.Left), tenon.TimeColumn("t"), tenon.Window("fixed:1m"), tenon.SelectRight(tenon.ColumnNameIsIn("w")))
}

func TestRowsComeWhilePipesAreOpen(t *testing.T) {
	left, sendLeft := openPipe(t, "left")
	right, sendRight := openPipe(t, "right")
	l := startStream(t, byMinute(left, right), tenon.Stream{})
	sendRight(`{"k":1,"t":"` + stamp(5) + `","w":"x"}` + "\n")
	sendLeft("k,t\n1," + stamp(1) + "\n1," + stamp(61) + "\n")
	sendRight(`{"w":"y","t":"` + stamp(62) + `","k":1}` + "\n")
	l.expect(",w", ",x")
	// One writer may be far ahead on one pipe.
	for range 100 {
		sendLeft("1," + stamp(200) + "\n")
	}
	sendRight(`{"k":2,"t":"` + stamp(130) + `","extra":0}` + "\n")
	if err := <-l.done; err == nil || !strings.Contains(err.Error(), `right, line 3: the stream's first records had no column "extra"`) {
		t.Fatal(err)
	}
}

func TestIdleInputsCloseWindows(t *testing.T) {
	left, sendLeft := openPipe(t, "left")
	right, sendRight := openPipe(t, "right")
	l := startStream(t, byMinute(left, right), tenon.Stream{Idle: time.Millisecond})
	sendRight("k,t,w\n")
	sendLeft("k,t\n1," + stamp(1) + "\n")
	l.expect(",w", stamp(1)+",")
	sendRight("1," + stamp(2) + ",x\n")
	if err := <-l.done; !errors.Is(err, tenon.ErrExpectation) || !strings.Contains(err.Error(), "quiet") {
		t.Fatal(err)
	}
}

func TestFollowWaitsForWholeLines(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log.csv")
	log, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	l := startStream(t, tenon.Follow(path).Join(tenon.Read("names.csv", strings.NewReader("k,name\n1,one\n12,twelve\n")), tenon.On("k")), tenon.Stream{})
	fmt.Fprint(log, "k\n1\n1")
	l.expect("k,name", "1,one")
	fmt.Fprint(log, "2\n")
	l.expect("12,twelve")
	if err := log.Truncate(0); err != nil {
		t.Fatal(err)
	}
	if err := <-l.done; err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Fatal(err)
	}
}

// endless repeats a line after a header.
type endless struct{ text, line string }

func (e *endless) Read(into []byte) (int, error) {
	if e.text == "" {
		e.text = strings.Repeat(e.line, 100)
	}
	n := copy(into, e.text)
	e.text = e.text[n:]
	return n, nil
}

func TestOpenWindowsKeepToTheMemoryLimit(t *testing.T) {
	left := tenon.ReadStream("left", &endless{"k,t,v\n", "1," + stamp(0) + "," + strings.Repeat("x", 2000) + "\n"})
	_, err := byMinute(left, tenon.ReadStream("right", strings.NewReader("k,t,w\n"))).WriteStream(t.Context(), tenon.Stream{Writer: io.Discard}, tenon.Memory(64e6))
	if err == nil || !strings.Contains(err.Error(), "raise --memory") {
		t.Fatal(err)
	}
}

func TestStreamStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	left, send := openPipe(t, "left")
	go func() {
		send("k,t\n")
		cancel()
	}()
	right, _ := openPipe(t, "right")
	if _, err := byMinute(left, right).WriteStream(ctx, tenon.Stream{To: tenon.Folder(t.TempDir())}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func ExampleTable_WriteStream() {
	views := tenon.ReadStream("views", strings.NewReader("user,seen\nann,2024-06-01T10:00:01Z\nbob,2024-06-01T10:01:30Z\n"))
	buys := tenon.ReadStream("buys", strings.NewReader(`{"user":"ann","paid":"2024-06-01T10:00:40Z"}`))
	_, err := views.Join(buys, tenon.On("user"), tenon.TimePair("seen", "paid"), tenon.Window("fixed:1m")).
		WriteStream(context.Background(), tenon.Stream{Writer: os.Stdout, Lateness: 10 * time.Second})
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// window_start,window_end,user,seen,paid
	// 2024-06-01T10:00:00Z,2024-06-01T10:01:00Z,ann,2024-06-01T10:00:01Z,2024-06-01T10:00:40Z
}

func TestStreamsReadCSVAsItIsSaved(t *testing.T) {
	for _, saved := range []string{
		"k,m\r1,a\r1,b\r", "\uFEFF\"k\";\"m\"\r\n1;a\r\n\r\n1;b", "k, m\n1, a\n1, b\n", "k\tm\n1\ta\n1\tb\n", "sep=|\nk|m\n1|a\n1|b\n", "k,m,\n1,a,\n1,b,\n2,c,\n",
		"Sales,\n,\nk,m\n1,a\n1,b\n", "# Exported today\n\nk;m\n1;a\n1;b\n", ",\nk,m\n1,a\n1,b\n",
	} {
		var got strings.Builder
		joined := tenon.ReadStream("saved", strings.NewReader(saved)).Join(tenon.Read("keys", strings.NewReader("k\n1\n")), tenon.On("k"))
		if _, err := joined.WriteStream(t.Context(), tenon.Stream{Writer: &got}); err != nil || got.String() != "k,m\n1,a\n1,b\n" {
			t.Errorf("%q gave %q, %v", saved, &got, err)
		}
	}
}

func TestStrayCarriageReturnsLoseNoRow(t *testing.T) {
	events, send := openPipe(t, "events")
	l := startStream(t, events.Join(tenon.Read("keys", strings.NewReader("k\n1\n")), tenon.On("k")), tenon.Stream{})
	send("k,v\n1,a\r1,b\r\r\n1,c\n")
	l.expect("v", "a", "b", "c")
	send("1,d\n1,e\n1,f\n")
	l.expect("d", "e", "f")
	send("1,too,many\n")
	if err := <-l.done; err == nil || !strings.Contains(err.Error(), "events, line 9:") {
		t.Fatal(err)
	}
}

func TestALongSessionHoldsOnlyItsOwnRows(t *testing.T) {
	var left strings.Builder
	left.WriteString("k,t,v\n")
	const seconds, perSecond = 250, 200
	for i := range seconds * perSecond {
		if fmt.Fprintf(&left, "%d,%s,%01000d\n", i, stamp(i/perSecond), 0); i%perSecond == 0 {
			fmt.Fprintf(&left, "long,%s,%d\n", stamp(i/perSecond), i)
		}
	}
	want := ""
	for s := range seconds {
		want += fmt.Sprintf("%s,%s,%d\n", stamp(0), stamp(seconds+1), s*perSecond)
	}
	var got strings.Builder
	joined := tenon.ReadStream("left", strings.NewReader(left.String())).Join(tenon.ReadStream("right", strings.NewReader("k,t\nlong,"+stamp(0)+"\n")),
		tenon.On("k"), tenon.How(tenon.Semi), tenon.TimeColumn("t"), tenon.Window("session:2s"), tenon.SelectLeft(tenon.ColumnNameIsIn("v")))
	if _, err := joined.WriteStream(t.Context(), tenon.Stream{Writer: &got}, tenon.Memory(64e6)); err != nil || got.String() != "window_start,window_end,v\n"+want {
		t.Fatalf("%v: %.300s", err, &got)
	}
}
