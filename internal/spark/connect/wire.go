package connect

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// A message is a protocol buffer in its wire form. The field numbers in this
// package are those of base.proto, commands.proto and relations.proto in Spark Connect.
type message []byte

func (m message) with(field protowire.Number, inner message) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), inner)
}

func (m message) withText(field protowire.Number, text string) message {
	return m.with(field, message(text))
}

func (m message) withNumber(field protowire.Number, n uint64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), n)
}

// nest puts inner at the end of a path of fields.
func nest(inner message, path ...protowire.Number) message {
	for i := len(path) - 1; i >= 0; i-- {
		inner = message{}.with(path[i], inner)
	}
	return inner
}

// pair is an entry of a map, or a KeyValue.
func pair(key, value string) message { return message{}.withText(1, key).withText(2, value) }

var errGarbled = errors.New("the server's answer is not Spark Connect's")

// find returns the strings or messages at the end of a path of fields.
func (m message) find(path ...protowire.Number) (found []message, err error) {
	if len(path) == 0 {
		return []message{m}, nil
	}
	for len(m) > 0 {
		field, kind, size := protowire.ConsumeField(m)
		if size < 0 {
			return nil, errGarbled
		}
		if field == path[0] && kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(m)
			inner, _ := protowire.ConsumeBytes(m[tag:])
			more, err := message(inner).find(path[1:]...)
			if err != nil {
				return nil, err
			}
			found = append(found, more...)
		}
		m = m[size:]
	}
	return found, nil
}
