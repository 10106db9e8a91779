package geopackage

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/tenon/tenon/internal/geo"
)

// A geometry is stored as "GP", a version, flags, the id of its coordinate system, an optional envelope, and WKB.
const (
	blobHeaderBytes = 8

	littleEndianFlag = 1 << 0
	envelopeShift    = 1
	emptyFlag        = 1 << 4
	extendedFlag     = 1 << 5
)

// envelopeBytes is the size of each kind of envelope: none, XY, XYZ, XYM and XYZM.
var envelopeBytes = [...]int{0, 32, 48, 48, 64}

func wkbOf(blob []byte) ([]byte, error) {
	if len(blob) > blobHeaderBytes && blob[0] == 'G' && blob[1] == 'P' && blob[3]&extendedFlag == 0 {
		if kind := int(blob[3] >> envelopeShift & 7); kind < len(envelopeBytes) && len(blob) > blobHeaderBytes+envelopeBytes[kind] {
			return blob[blobHeaderBytes+envelopeBytes[kind]:], nil
		}
	}
	return nil, errors.New("it is not a GeoPackage geometry")
}

// appendHeader appends what goes before a shape's WKB. A point is its own envelope, and a curve's points do not bound it.
func appendHeader(dst []byte, shape *geo.Shape, box geo.Box, system int32) []byte {
	flags := byte(littleEndianFlag)
	kind := shape.Parts[0].Kind
	hasEnvelope := box.IsFinite() && kind != geo.Point && kind < geo.Collection
	if hasEnvelope {
		flags |= 1 << envelopeShift
	} else if shape.IsEmpty() {
		flags |= emptyFlag
	}
	dst = binary.LittleEndian.AppendUint32(append(dst, 'G', 'P', 0, flags), uint32(system))
	if hasEnvelope {
		for _, edge := range [...]float64{box.MinX, box.MaxX, box.MinY, box.MaxY} {
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(edge))
		}
	}
	return dst
}
