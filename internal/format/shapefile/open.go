package shapefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/text/encoding"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/table"
)

type reader struct {
	name          string
	siblings      []*input.File
	shp, shx, dbf *io.SectionReader
	dbfHeader
	encoding encoding.Encoding // nil for UTF-8
	columns  []table.Field     // the geometry is the last
}

func open(ctx context.Context, file *input.File, options format.ReadOptions) (format.Reader, error) {
	if file.Path == "" {
		return nil, fault.Request("%s: a Shapefile is several files, so it is read by the name of its .shp", file.Name)
	}
	r := &reader{name: file.Name}
	err := r.openFiles(ctx, file)
	if err == nil {
		err = r.describe(ctx, file.Path, options.Encoding)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *reader) openFiles(ctx context.Context, file *input.File) (err error) {
	openSibling := func(extension string) (*io.SectionReader, error) {
		other, err := input.Open(ctx, sibling(file.Path, extension), "")
		if err != nil {
			return nil, fmt.Errorf("%s needs its %s beside it: %w", r.name, extension, err)
		}
		r.siblings = append(r.siblings, other)
		return other.Random()
	}
	if head, err := file.Peek(headerBytes); err != nil || len(head) < headerBytes || !claims(head) {
		return cmp.Or(err, fmt.Errorf("%s is not a Shapefile", r.name))
	}
	if sibling(file.Path, ".shx") == file.Path {
		return fault.Request("%s is the index of a Shapefile: name its .shp", r.name)
	}
	if r.shp, err = file.Random(); err != nil {
		return err
	}
	if r.shx, err = openSibling(".shx"); err != nil {
		return err
	}
	if r.dbf, err = openSibling(".dbf"); err != nil {
		return err
	}
	if r.dbfHeader, err = readDBFHeader(r.dbf); err != nil {
		return input.Describe(sibling(file.Path, ".dbf"), err)
	}
	if shapes := (r.shx.Size() - headerBytes) / entryBytes; shapes != r.records {
		return fmt.Errorf("%s has %d shapes, but its .dbf has %d rows: one is damaged, or they do not belong together", r.name, shapes, r.records)
	}
	return nil
}

// Close closes the files beside the .shp.
func (r *reader) Close() (err error) {
	for _, file := range r.siblings {
		err = errors.Join(err, file.Close())
	}
	return err
}

func readOptional(path string) (string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}

func (r *reader) describe(ctx context.Context, path, encodingName string) error {
	codePage, err := readOptional(sibling(path, ".cpg"))
	if err != nil {
		return err
	}
	if r.encoding, err = encodingNamed(cmp.Or(encodingName, codePage, codePages[r.language])); err != nil {
		return fmt.Errorf("%s: %w", r.name, err)
	}
	id := slices.IndexFunc(r.fields, func(f dbfField) bool { return f.isID })
	if id > 0 {
		r.fields = slices.Concat(r.fields[id:id+1], r.fields[:id], r.fields[id+1:])
	}
	types, err := r.types(ctx)
	if err != nil {
		return input.Describe(r.name, err)
	}
	var attributes []table.Field
	for i, f := range r.fields {
		name, err := toUTF8([]byte(f.name), r.newDecoder())
		if err != nil {
			return fmt.Errorf("%s: the field name %w", r.name, err)
		}
		size := arrow.NewMetadata([]string{sizeKey}, []string{fmt.Sprint(f.width, f.decimals)})
		attributes = append(attributes, table.Field{Field: arrow.Field{Name: string(name), Type: types[i], Nullable: true, Metadata: size}, FromText: true})
	}
	var ids *table.Field
	if id >= 0 {
		ids, attributes = &attributes[0], attributes[1:]
	}
	projection, err := readOptional(sibling(path, ".prj"))
	r.columns = geo.Features(ids, attributes, geo.Space{CRS: geo.ParseCRS(projection)})
	return err
}

func (r *reader) newDecoder() *encoding.Decoder {
	if r.encoding == nil {
		return nil
	}
	return r.encoding.NewDecoder()
}

// types reads the table if a field may have numbers too long for its usual type.
func (r *reader) types(ctx context.Context) (types []arrow.DataType, _ error) {
	var doubtful []int
	for i, f := range r.fields {
		if types = append(types, f.usualType()); f.mayNotFit() {
			doubtful = append(doubtful, i)
		}
	}
	step := r.batchRecords()
	buffer := make([]byte, min(step, r.records)*r.recordBytes)
	for first := int64(0); first < r.records && len(doubtful) > 0; first += step {
		records := buffer[:min(step, r.records-first)*r.recordBytes]
		if _, err := r.dbf.ReadAt(records, r.start+first*r.recordBytes); err != nil || ctx.Err() != nil {
			return nil, cmp.Or(err, ctx.Err())
		}
		for record := range slices.Chunk(records, int(r.recordBytes)) {
			doubtful = slices.DeleteFunc(doubtful, func(i int) bool {
				fits := r.fields[i].fits(r.fields[i].cell(record))
				if !fits {
					types[i] = r.fields[i].exactType()
				}
				return !fits
			})
		}
	}
	return types, nil
}

func (r *reader) Describe() table.Description {
	return table.Description{Name: r.name, Schema: table.Schema{Fields: r.columns}, Bytes: r.shp.Size() + r.dbf.Size()}
}

func (*reader) Notes() format.Notes { return format.Notes{} }
