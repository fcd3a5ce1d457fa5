package attachment

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"slices"

	"github.com/disintegration/imaging" // Also registers GIF.
	_ "golang.org/x/image/webp"         // Registers WebP.

	"github.com/deepseek/deepseek/core/event"
)

// fit returns source itself if it is within the limits, or else the largest
// version that is.
func (l Limits) fit(source []byte) (Candidate, error) {
	source = withoutBadExtras(source)
	config, format, err := image.DecodeConfig(bytes.NewReader(source))
	if errors.Is(err, image.ErrFormat) || !slices.Contains([]string{"png", "jpeg", "webp", "gif"}, format) {
		return Candidate{}, errors.New("not a PNG, JPEG, WebP or GIF image; convert it to one of those")
	}
	if config.Width*config.Height > l.SourcePixels {
		return Candidate{}, fmt.Errorf("%dx%d is more than the limit of %d pixels; scale it down", config.Width, config.Height, l.SourcePixels)
	}
	picture, err := imaging.Decode(bytes.NewReader(source), imaging.AutoOrientation(true))
	if err != nil {
		return Candidate{}, fmt.Errorf("the %s image is damaged or animated (%w); export it again as a still image", format, err)
	}

	data, side := source, min(l.Side, max(config.Width, config.Height))
	for scaled := picture; ; side = side * 3 / 4 {
		if size := scaled.Bounds().Size(); len(data) <= l.Bytes && max(size.X, size.Y) <= l.Side {
			return Candidate{event.Attachment{MediaType: "image/" + format, Width: size.X, Height: size.Y}, data}, nil
		}
		if side == 0 {
			return Candidate{}, fmt.Errorf("no version of it fits in %d bytes; raise the limit", l.Bytes)
		}
		scaled = imaging.Fit(picture, side, side, imaging.CatmullRom)
		if data, format, err = l.encode(scaled, format != "jpeg"); err != nil {
			return Candidate{}, err
		}
	}
}

// encode prefers PNG where it is asked to and that fits, since it keeps the
// text in a screenshot sharp.
func (l Limits) encode(picture image.Image, lossless bool) (data []byte, format string, err error) {
	var out bytes.Buffer
	if lossless {
		err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, picture)
		if err != nil || out.Len() <= l.Bytes {
			return out.Bytes(), "png", err
		}
		out.Reset()
	}
	// The encoder is several times faster on this type, and JPEG needs a background.
	opaque := image.NewRGBA(picture.Bounds())
	draw.Draw(opaque, opaque.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(opaque, opaque.Rect, picture, opaque.Rect.Min, draw.Over)
	err = jpeg.Encode(&out, opaque, &jpeg.Options{Quality: 85})
	return out.Bytes(), "jpeg", err
}

// withoutBadExtras drops a PNG's optional chunks whose checksum is wrong. Other
// viewers do, so such files are common; Go's decoder refuses them.
func withoutBadExtras(source []byte) []byte {
	const signature, framing, optionalBit = "\x89PNG\r\n\x1a\n", 12, 0x20
	if !bytes.HasPrefix(source, []byte(signature)) {
		return source
	}
	kept, rest := append(make([]byte, 0, len(source)), signature...), source[len(signature):]
	for len(rest) >= framing && uint64(binary.BigEndian.Uint32(rest))+framing <= uint64(len(rest)) {
		end := int(binary.BigEndian.Uint32(rest)) + framing
		if rest[4]&optionalBit == 0 || crc32.ChecksumIEEE(rest[4:end-4]) == binary.BigEndian.Uint32(rest[end-4:]) {
			kept = append(kept, rest[:end]...)
		}
		rest = rest[end:]
	}
	return append(kept, rest...)
}
