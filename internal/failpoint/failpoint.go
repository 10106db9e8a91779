// Package failpoint lets tests make each file operation fail in turn.
package failpoint

import "sync/atomic"

var hook atomic.Pointer[func(operation string) error]

// Do calls operate, unless a test has the operation fail instead.
func Do(operation string, operate func() error) error {
	if fail := hook.Load(); fail != nil {
		if err := (*fail)(operation); err != nil {
			return err
		}
	}
	return operate()
}

// Transfer is Do for a read or a write.
func Transfer(operation string, transfer func() (int, error)) (n int, err error) {
	err = Do(operation, func() (err error) {
		n, err = transfer()
		return err
	})
	return n, err
}

// Set has fail decide about every operation until the returned function is called. Only tests call it.
func Set(fail func(operation string) error) (unset func()) {
	hook.Store(&fail)
	return func() { hook.Store(nil) }
}
