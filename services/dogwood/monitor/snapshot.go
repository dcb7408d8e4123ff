package monitor

import (
	"encoding/binary"
	"errors"
)

// snapshotVersion is part of a Program's Key. Change it with the encoding or the meaning of any table.
const snapshotVersion = 2

var errDamaged = errors.New("the snapshot of the rules' history is damaged")

// AppendSnapshot appends the committed history. Outcomes in flight are not part of it.
func (s *State) AppendSnapshot(out []byte) []byte {
	for _, n := range []int64{s.now.position, s.now.run, s.runStart} {
		out = binary.AppendVarint(out, n)
	}
	for i := range s.memories {
		m := &s.memories[i]
		packed := m.packed
		if m.store != nil {
			packed = m.store.encode(nil)
		}
		out = append(binary.AppendUvarint(out, uint64(len(packed))), packed...)
		if len(packed) > 0 {
			out = binary.AppendVarint(binary.AppendVarint(out, m.newest), m.negative)
		}
	}
	return out
}

// Restore continues from the snapshot of a program with the same Key. It keeps the slice and decodes
// each table when it is first needed, so its own cost does not depend on how much the tables hold.
func (p *Program) Restore(snapshot []byte) (*State, error) {
	s, d := p.NewState(), &decoder{rest: snapshot}
	s.now.position, s.now.run, s.runStart = d.int(), d.int(), d.int()
	for i := range s.memories {
		if m, packed := &s.memories[i], d.bytes(); len(packed) > 0 {
			m.packed, m.newest, m.negative = packed, d.int(), d.int()
			s.setBusy(m, true)
		}
	}
	if d.damaged || len(d.rest) > 0 {
		return nil, errDamaged
	}
	return s, nil
}

func (m *memory) unpack(s *State) {
	if m.packed == nil {
		return
	}
	d := &decoder{rest: m.packed}
	m.store, m.packed = m.table.newStore(), nil
	if m.store.decode(d); d.damaged {
		m.store, s.err = nil, errDamaged
	}
}

func appendText(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}

func appendBool(out []byte, b bool) []byte { return binary.AppendVarint(out, int64(truthOf(b))) }

func (r *row) encode(out []byte) []byte {
	out = appendBool(appendBool(appendText(out, r.key), r.truth == Yes), r.many)
	for _, value := range r.values {
		out = value.append(out)
	}
	return out
}

// decoder gives zeros once it has met damage.
type decoder struct {
	rest    []byte
	damaged bool
}

func (d *decoder) skip(size int, ok bool) bool {
	if !ok {
		d.rest, d.damaged = nil, true
		return false
	}
	d.rest = d.rest[size:]
	return true
}

func (d *decoder) int() int64 {
	n, size := binary.Varint(d.rest)
	d.skip(size, size > 0)
	return n
}

// count reads how many things follow, each of which takes at least a byte.
func (d *decoder) count() int {
	if n, size := binary.Uvarint(d.rest); d.skip(size, size > 0 && n <= uint64(len(d.rest)-size)) {
		return int(n)
	}
	return 0
}

func (d *decoder) bool() bool   { return d.int() != 0 }
func (d *decoder) text() string { return string(d.bytes()) }

func (d *decoder) bytes() []byte {
	n := d.count()
	bytes := d.rest[:n:n]
	d.rest = d.rest[n:]
	return bytes
}

func (d *decoder) value() (v Value) {
	if rest := d.rest; d.skip(1, len(rest) > 0) {
		v.kind = kind(rest[0])
	}
	if v.kind != text && v.kind != entity && v.kind != opaque {
		v.low = d.int()
		v.high = v.low + d.int()
	}
	v.text = d.text()
	return v
}

func (d *decoder) values(n int) []Value {
	values := make([]Value, n)
	for i := range values {
		values[i] = d.value()
	}
	return values
}

func (d *decoder) row(t *table) row {
	return row{key: d.text(), truth: max(Maybe, truthOf(d.bool())), many: d.bool(), values: d.values(t.width)}
}
