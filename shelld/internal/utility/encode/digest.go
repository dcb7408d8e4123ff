// Package encode holds the utilities that spell bytes otherwise: checksums, base64 and dumps.
package encode

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"hash"
	"hash/crc32"
	"io/fs"
	"math/bits"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

type digester struct {
	*gnu.Program
	options   gnu.Options
	algorithm string
	hash      hash.Hash
}

// Digest returns md5sum, sha256sum or one of their kind.
func Digest(algorithm string) func(*gnu.Program) {
	return func(p *gnu.Program) {
		options, names := p.Parse("b|binary c|check t|text tag z|zero ignore-missing quiet status strict w|warn")
		d := digester{p, options, algorithm, map[string]func() hash.Hash{
			"MD5": md5.New, "SHA1": sha1.New, "SHA224": sha256.New224, "SHA256": sha256.New, "SHA384": sha512.New384, "SHA512": sha512.New,
		}[algorithm]()}
		if options.Has("c") {
			p.Each(names, gnu.Wording{}, d.check)
		} else {
			p.Each(names, gnu.Wording{}, d.print)
		}
	}
}

func (d digester) sum(in *gnu.Input) string {
	d.hash.Reset()
	for block := range in.Blocks {
		d.hash.Write(block)
	}
	return hex.EncodeToString(d.hash.Sum(nil))
}

func (d digester) print(in *gnu.Input) {
	sum, name := d.sum(in), in.Name
	if in.Err != nil {
		return
	}
	if strings.ContainsAny(name, "\\\n\r") && !d.options.Has("z") {
		name = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(name)
		d.Out.Byte('\\')
	}
	switch d.options.Last("tag", "b", "t") {
	case "tag":
		d.Out.Printf("%s (%s) = %s", d.algorithm, name, sum)
	case "b":
		d.Out.Text(sum + " *" + name)
	default:
		d.Out.Text(sum + "  " + name)
	}
	d.Out.Byte(d.options.Separator("z"))
}

func (d digester) parse(line string) (sum, name string, ok bool) {
	line, escaped := strings.CutPrefix(strings.TrimLeft(line, " \t"), `\`)
	if rest, tagged := strings.CutPrefix(line, d.algorithm+" ("); tagged && strings.Contains(rest, ") = ") {
		at := strings.LastIndex(rest, ") = ")
		name, sum = rest[:at], rest[at+4:]
	} else if sum, name, _ = strings.Cut(line, " "); strings.IndexAny(name, " *") == 0 {
		name = name[1:]
	}
	if escaped {
		name = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(name)
	}
	decoded, err := hex.DecodeString(sum)
	return strings.ToLower(sum), name, err == nil && len(decoded) == d.hash.Size() && name != ""
}

func (d digester) check(list *gnu.Input) {
	var number, malformed, unreadable, wrong, right int
	silent := d.options.Has("status")
	for text := range list.Lines('\n').All {
		line := strings.TrimSuffix(string(text), "\r")
		sum, name, ok := d.parse(line)
		if number++; line == "" || line[0] == '#' {
			continue
		}
		if !ok {
			if malformed++; d.options.Has("w") {
				d.Warnf("%s: %d: improperly formatted %s checksum line", d.QuoteIfNeeded(list.Name), number, d.algorithm)
			}
			continue
		}
		verdict := "OK"
		switch actual, err := d.sumOf(name); {
		case errors.Is(err, fs.ErrNotExist) && d.options.Has("ignore-missing"):
			continue
		case err != nil:
			d.Failf("%s: %v", d.QuoteIfNeeded(name), err)
			unreadable, verdict = unreadable+1, "FAILED open or read"
		case actual != sum:
			wrong, verdict, d.Status = wrong+1, "FAILED", 1
		default:
			right++
		}
		if !silent && (verdict != "OK" || !d.options.Has("quiet")) {
			d.Out.Printf("%s: %s\n", name, verdict)
		}
	}
	if right+wrong+unreadable == 0 {
		name := map[bool]string{true: "standard input", false: list.Name}[list.Name == "-"]
		d.Failf("%s: %s", d.QuoteIfNeeded(name), map[bool]string{true: "no file was verified", false: "no properly formatted checksum lines found"}[d.options.Has("ignore-missing")])
		return
	}
	if malformed > 0 && d.options.Has("strict") {
		d.Status = 1
	}
	d.tally(malformed, "line is", "lines are", "improperly formatted")
	d.tally(unreadable, "listed file", "listed files", "could not be read")
	d.tally(wrong, "computed checksum", "computed checksums", "did NOT match")
}

func (d digester) sumOf(name string) (string, error) {
	in, err := d.OpenInput(name)
	if err != nil {
		return "", err
	}
	defer in.Close()
	sum := d.sum(in)
	return sum, in.Err
}

func (d digester) tally(count int, one, many, what string) {
	if count > 1 {
		one = many
	}
	if count > 0 && !d.options.Has("status") {
		d.Warnf("WARNING: %d %s %s", count, one, what)
	}
}

// Cksum is cksum. Its CRC is the mirror image of the one that package crc32 computes.
func Cksum(p *gnu.Program) {
	_, names := p.Parse("")
	p.Each(names, gnu.Wording{}, func(in *gnu.Input) {
		crc, size := ^uint32(0), 0
		for block := range in.Blocks {
			for i, b := range block {
				block[i] = bits.Reverse8(b)
			}
			crc, size = crc32.Update(crc, crc32.IEEETable, block), size+len(block)
		}
		for n := size; n > 0; n >>= 8 {
			crc = crc32.Update(crc, crc32.IEEETable, []byte{bits.Reverse8(byte(n))})
		}
		if p.Out.Printf("%d %d", bits.Reverse32(crc), size); len(names) > 0 {
			p.Out.Text(" " + in.Name)
		}
		p.Out.Byte('\n')
	})
}
